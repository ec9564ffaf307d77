import { randomUUID } from 'node:crypto';
import { constants, existsSync } from 'node:fs';
import { copyFile, mkdir, readdir, rename, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { UsageError } from '../../../src/domain/errors.ts';
import { remoteEnv } from './fetch.ts';
import { unquotePath } from './paths.ts';
import type { Repository } from './repository.ts';
import { nullIfRefused } from './run-git.ts';
import { missingObjects } from './trees.ts';

const OBJECT_FILE = /^(pack\/pack-\w+\.(pack|idx)|[0-9a-f]{2}\/[0-9a-f]+)$/;

/** A clone's own folder of objects, and those that it borrows from. */
async function objectFolders(clone: Repository): Promise<string[]> {
  const borrowed = (await clone.git(['count-objects', '-v'])).toString().match(/(?<=^alternate: ).+/gm) ?? [];
  return [path.join(clone.gitDir, 'objects'), ...borrowed.map((folder) => unquotePath(folder).toString())];
}

/** Whether a clone says that it may lack objects, or leaves them to another. */
export async function mayBePartial(clone: Repository): Promise<boolean> {
  const packs = await readdir(path.join(clone.gitDir, 'objects/pack')).catch((): string[] => []);
  return packs.some((name) => name.endsWith('.promisor')) || (await objectFolders(clone)).length > 1;
}

/** Each file appears whole, and a pack before its index, since other commands may be reading the copy. */
async function copyObjects(from: string, to: string): Promise<void> {
  const names = (await readdir(from, { recursive: true })).filter((name) => OBJECT_FILE.test(name));
  for (const name of names.sort().reverse()) {
    const target = path.join(to, name);
    if (existsSync(target)) continue;
    const draft = path.join(to, `tmp-${randomUUID()}`);
    await mkdir(path.dirname(target), { recursive: true });
    await copyFile(path.join(from, name), draft, constants.COPYFILE_FICLONE);
    if (name.endsWith('.pack')) await writeFile(target.replace(/pack$/, 'promisor'), '');
    await rename(draft, target);
  }
}

/**
 * Copies what a partial clone has, which `git fetch` refuses to do. The copy then gets what it lacks from `origin`
 * by itself, so the clone is never written to.
 */
export async function copyPartialClone(
  copy: Repository,
  clone: Repository,
  commit: string,
  origin: string | null,
): Promise<void> {
  const format = '--format=%(objectname) %(refname)';
  const listed = (await clone.git(['for-each-ref', format, 'refs/heads', 'refs/tags', 'refs/remotes'])).toString();
  const refs = [...listed.split('\n').filter(Boolean), `${commit} refs/commits/${commit}`].map((line) =>
    line.split(' '),
  );
  for (const folder of await objectFolders(clone)) await copyObjects(folder, path.join(copy.gitDir, 'objects'));
  const shallow = path.join(clone.gitDir, 'shallow');
  if (existsSync(shallow)) await copyFile(shallow, path.join(copy.gitDir, 'shallow'));
  await copy.git(['update-ref', '--stdin'], { stdin: refs.map(([id, ref]) => `update ${ref} ${id}\n`).join('') });
  // The worker's git has no SSH key, and runs no helper that a clone names.
  if (!origin || !/^(https?:|file:|\/)/.test(origin)) return;
  await copy.git(['config', 'remote.origin.url', origin]);
  await copy.git(['config', 'remote.origin.promisor', 'true']);
}

/** Fetches the files of these trees that a partial copy lacks. */
export async function completeTrees(repository: Repository, trees: readonly string[]): Promise<void> {
  const missing = await missingObjects(repository, trees);
  if (missing.length === 0) return;
  const args = [
    '-c',
    'fetch.negotiationAlgorithm=noop',
    'fetch',
    '--quiet',
    '--no-tags',
    '--no-write-fetch-head',
    '--stdin',
    'origin',
  ];
  await repository.git(args, { stdin: `${missing.join('\n')}\n`, env: remoteEnv({ url: '' }) }).catch(nullIfRefused);
  const [lacking] = await missingObjects(repository, trees);
  if (!lacking) return;
  throw new UsageError(
    `The clone lacks files of this commit (such as object ${lacking}), and its remote did not give them.`,
    'Check the commit out there once, so that git fetches them.',
  );
}
