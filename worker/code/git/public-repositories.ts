import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { LRUCache } from 'lru-cache';
import type { PublicFile } from '../../../sandbox/sandbox.ts';
import { fetchRefspecs } from './fetch.ts';
import { openRepository } from './open.ts';
import { downloadFromClone, downloadFromServer, type PublicCommit } from './public-files.ts';
import type { Repository } from './repository.ts';
import { nullIfRefused } from './run-git.ts';
import { findCommit } from './trees.ts';

/** Other people's repositories, by `owner/name`. They are only ever read, and never with a token. */
export interface PublicRepositories {
  /** The commit that a tag, branch or id names, or null when there is no such repository or ref. */
  commit(name: string, ref: string, signal?: AbortSignal): Promise<PublicCommit | null>;
  /** A git folder with the repository's branches and tags, from which to serve clones. */
  gitDir(name: string, signal?: AbortSignal): Promise<string | null>;
  download(file: PublicFile, signal?: AbortSignal): Promise<Response | null>;
}

type GitEnv = Readonly<Record<string, string>>;

const NAME = /^\w[\w-]*\/(?!\.\.?$)[\w.-]+$/;
const REF = /^\w[\w.+/-]*$/;
const COMMIT_ID = /^[0-9a-f]{40}$/;
/** How long a branch or tag is taken not to have moved. */
const FRESH_MS = 10 * 60_000;

/** GitHub's names ignore case. */
async function entryNamed(folder: string, ...names: string[]): Promise<string | null> {
  const entries = await readdir(folder).catch((): string[] => []);
  const found = entries.find((entry) => names.some((name) => name.toLowerCase() === entry.toLowerCase()));
  return found === undefined ? null : path.join(folder, found);
}

/** A folder of clones or bare repositories, laid out as `OWNER/NAME`. */
export function mirroredRepositories(folder: string, env: GitEnv): PublicRepositories {
  async function gitDir(name: string): Promise<string | null> {
    const [owner = '', repo = ''] = name.split('/');
    const ofOwner = NAME.test(name) ? await entryNamed(folder, owner) : null;
    const clone = ofOwner && (await entryNamed(ofOwner, repo, `${repo}.git`));
    if (!clone) return null;
    return [path.join(clone, '.git'), clone].find((place) => existsSync(path.join(place, 'HEAD'))) ?? null;
  }
  async function commit(name: string, ref: string): Promise<PublicCommit | null> {
    const place = REF.test(ref) ? await gitDir(name) : null;
    if (!place) return null;
    // A partial clone would otherwise fetch what it lacks, and so be written to.
    const repository = await openRepository(place, { env: { ...env, GIT_ALLOW_PROTOCOL: 'none' } });
    const found = (await findCommit(repository, ref)) ?? (await findCommit(repository, `origin/${ref}`));
    return found ? { repository, commit: found } : null;
  }
  return { gitDir, commit, download: (file) => downloadFromClone(commit, file) };
}

/** The repositories of the server at `serverUrl`, kept in `cacheFolder`. In an outage the last copy serves. */
export function hostedRepositories(serverUrl: string, cacheFolder: string, env: GitEnv): PublicRepositories {
  const fetched = new LRUCache<string, true>({ max: 1000, ttl: FRESH_MS });
  const open = (kind: string, name: string): Promise<Repository> =>
    openRepository(path.join(cacheFolder, kind, `${name.toLowerCase()}.git`), { env });

  async function refresh(
    repository: Repository,
    name: string,
    refspecs: string[],
    options: { signal?: AbortSignal; depth?: number },
  ): Promise<void> {
    const key = [name, ...refspecs].join(' ');
    if (fetched.has(key)) return;
    const done = await fetchRefspecs(repository, { url: `${serverUrl}/${name}`, ...options }, refspecs).catch(
      nullIfRefused,
    );
    if (done !== null) fetched.set(key, true);
  }

  return {
    // It is github.com that the job asked, even where the App lives on another server.
    download: (file, signal) => downloadFromServer('https://github.com', file, signal),
    async commit(name, ref, signal) {
      if (!NAME.test(name) || !REF.test(ref)) return null;
      const repository = await open('commits', name);
      const kept = `refs/wanted/${Buffer.from(ref).toString('hex')}`;
      const isSettled = COMMIT_ID.test(ref) && (await findCommit(repository, kept));
      if (!isSettled) await refresh(repository, name, [`+${ref}:${kept}`], { signal, depth: 1 });
      const commit = await findCommit(repository, kept);
      return commit ? { repository, commit } : null;
    },
    async gitDir(name, signal) {
      if (!NAME.test(name)) return null;
      const repository = await open('clones', name);
      const refspecs = ['+HEAD:refs/default', '+refs/heads/*:refs/heads/*', '+refs/tags/*:refs/tags/*'];
      await refresh(repository, name, refspecs, { signal });
      const tip = await findCommit(repository, 'refs/default');
      if (!tip) return null;
      const branch = await repository.git([
        'for-each-ref',
        '--count=1',
        '--format=%(refname)',
        `--points-at=${tip}`,
        'refs/heads',
      ]);
      await repository.git(['symbolic-ref', 'HEAD', branch.toString().trim() || 'refs/default']).catch(nullIfRefused);
      return repository.gitDir;
    },
  };
}
