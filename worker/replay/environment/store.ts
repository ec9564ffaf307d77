import { createReadStream, existsSync } from 'node:fs';
import { mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { CHECKOUT, HOME, type Sandbox } from '../../../sandbox/sandbox.ts';
import { packageFile } from '../../../src/domain/package-file.ts';
import { completeTrees } from '../../code/git/partial.ts';
import type { Repository } from '../../code/git/repository.ts';
import { nullIfRefused } from '../../code/git/run-git.ts';

/** The harness's files that are saved with a layer. */
export const STATE = `${HOME}/.agent-fix`;
export const STORE = `${STATE}/store.git`;

const GIT_ENV = { GIT_DIR: STORE, GIT_WORK_TREE: CHECKOUT, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
const GIT_TIMEOUT_MS = 10 * 60_000;
const MAX_LISTING_BYTES = 32 * 2 ** 20;

/** The git objects inside one sandbox. Objects only ever travel as packs that the host made, or as plain bytes. */
export interface Store {
  readonly sandbox: Sandbox;
  readonly repository: Repository;
  /** Runs a function of guest/worktree.sh and returns its output. */
  call(args: readonly string[], stdin?: string): Promise<string>;
}

/** With `isShallow`, git takes the checkout for a shallow clone, as it is in CI, though it has the whole history. */
export async function openStore(
  sandbox: Sandbox,
  repository: Repository,
  signal?: AbortSignal,
  isShallow = false,
): Promise<Store> {
  const env = { ...GIT_ENV, SEEM_SHALLOW: isShallow ? '1' : '' };
  // Passed anew with each call, so that the agent cannot have deleted it.
  const script = await readFile(packageFile('worker/replay/environment/guest/worktree.sh'), 'utf8');
  return {
    sandbox,
    repository,
    async call(args, stdin = '') {
      const argv = ['sh', '-c', script, 'worktree', ...args];
      const limits = { timeoutMs: GIT_TIMEOUT_MS, maxOutputBytes: MAX_LISTING_BYTES };
      const result = await sandbox.run({ argv, env, stdin, signal, ...limits });
      if (result.exitCode === 0 && !result.truncated) return result.stdout;
      throw new Error(`The sandbox's git failed at "${args[0]}": ${result.output.slice(-2000)}`);
    },
  };
}

/** Sends the objects that `revisions` select, in the syntax of `git rev-list`, less those that a partial copy lacks. */
async function sendObjects({ sandbox, repository }: Store, revisions: readonly string[]): Promise<void> {
  const folder = await mkdtemp(path.join(repository.gitDir, 'outgoing-'));
  try {
    const args = [
      'pack-objects',
      '--quiet',
      '--revs',
      '--non-empty',
      '--missing=allow-any',
      '--delta-base-offset',
      path.join(folder, 'pack'),
    ];
    await repository.git(args, { stdin: `${revisions.join('\n')}\n` });
    for (const name of await readdir(folder)) {
      await sandbox.writeFile(`${STORE}/objects/pack/${name}`, createReadStream(path.join(folder, name)));
    }
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Sends trees with every file in them. */
export async function sendFiles(store: Store, trees: readonly string[]): Promise<void> {
  await completeTrees(store.repository, trees);
  await sendObjects(store, trees);
}

export async function isAncestor(repository: Repository, older: string, newer: string): Promise<boolean> {
  return (await repository.git(['merge-base', '--is-ancestor', older, newer]).catch(nullIfRefused)) !== null;
}

/** Leaves the store, which is at commit `held`, with the ancestry of `commit` and of `refs`, and no other history. */
export async function sendHistory(store: Store, commit: string, refs: string, held?: string): Promise<void> {
  const { sandbox, repository } = store;
  const extending = held !== undefined && (await isAncestor(repository, held, commit));
  if (!extending) await store.call(['create', commit.length === 64 ? 'sha256' : 'sha1']);
  await sendObjects(store, [commit, ...(refs.match(/^\w+/gm) ?? []), ...(extending ? [`^${held}`] : [])]);
  await sandbox.writeFile(`${STORE}/packed-refs`, refs);
  const shallow = path.join(repository.gitDir, 'shallow');
  if (existsSync(shallow)) await sandbox.writeFile(`${STORE}/shallow`, await readFile(shallow));
}
