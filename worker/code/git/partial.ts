import { existsSync } from 'node:fs';
import { copyFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { UsageError } from '../../../src/domain/errors.ts';
import { remoteEnv } from './fetch.ts';
import type { Repository } from './repository.ts';
import { nullIfRefused } from './run-git.ts';
import { missingObjects } from './trees.ts';

const NO_FETCH = { GIT_ALLOW_PROTOCOL: 'none' };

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
  const stem = path.join(copy.gitDir, 'objects/pack/pack');
  const stdin = refs.map(([id]) => `${id}\n`).join('');
  const pack = await clone.git(['pack-objects', '--quiet', '--revs', '--missing=allow-any', '--stdout'], {
    stdin,
    env: NO_FETCH,
  });
  const [, name] = (await copy.git(['index-pack', '--stdin'], { stdin: pack })).toString().trim().split('\t');
  await writeFile(`${stem}-${name}.promisor`, '');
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
