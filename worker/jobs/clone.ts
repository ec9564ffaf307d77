import { utimes } from 'node:fs/promises';
import path from 'node:path';
import type { Config } from '../../src/domain/config.ts';
import type { GitHub } from '../../src/github/app.ts';
import { fetchRefs, type Remote, remoteEnv } from '../code/git/fetch.ts';
import { fetchLfsFiles } from '../code/git/lfs.ts';
import { openRepository } from '../code/git/open.ts';
import type { Repository } from '../code/git/repository.ts';
import { nullIfRefused } from '../code/git/run-git.ts';
import { loadConfig } from '../replay/workflow/load-config.ts';

/** This machine's bare copy of a GitHub repository. */
export interface Clone {
  repository: Repository;
  fullName: string;
  private: boolean;
  webUrl: string;
  /** Where the repository's git dependencies are likely to be. */
  host: string;
  defaultBranch: string;
  /** Why nothing can be pushed here, if so. */
  readOnly: string | null;
  requiresSignOff: boolean;
  /** Takes a commit id or a ref name, and returns the commit id. */
  fetch(ref: string): Promise<string>;
  /** Brings every branch up to date, once, for jobs that use `origin/*`. */
  fetchBranches(): Promise<void>;
  /** Downloads the commit's Git LFS files that match the globs. */
  fetchLfs(commit: string, globs: readonly string[]): Promise<void>;
  /** The default branch's latest commit, as of the first time that this is asked. */
  defaultCommit(): Promise<string>;
  /** Where a branch is on GitHub now; null when there is no such branch. */
  tip(branch: string): Promise<string | null>;
  /** Fails unless the branch is still at `expected`, or for null, still absent. */
  push(commit: string, branch: string, expected: string | null): Promise<void>;
  /** Runs git and returns its trimmed output. */
  read(...args: string[]): Promise<string>;
  /** The settings on the default branch. */
  config(): Promise<Config>;
}

export interface ClonePlace {
  /** The repository's own. */
  cacheFolder: string;
  gitEnv: Record<string, string>;
  signal?: AbortSignal;
}

export async function openClone(github: GitHub, { cacheFolder, gitEnv, signal }: ClonePlace): Promise<Clone> {
  const { data: about } = await github.octokit.repos.get(github.repo);
  const url = about.clone_url ?? `${about.html_url}.git`;
  const repository = await openRepository(path.join(cacheFolder, 'clone.git'), { env: gitEnv });
  await utimes(cacheFolder, new Date(), new Date());
  const fetched = new Set<string>();
  let pinned: string | undefined;
  let branches: Promise<unknown> | undefined;

  function withRemote<Result>(work: (remote: Remote) => Promise<Result>): Promise<Result> {
    const attempt = async (refresh: boolean): Promise<Result> =>
      work({ url, token: (await github.access(refresh)).token, signal });
    // Git does not tell a refused token from other faults, so any failure earns one try with a new token.
    return attempt(false).catch((error: unknown) => {
      nullIfRefused(error);
      return attempt(true);
    });
  }

  function talk(...args: string[]): Promise<Buffer> {
    return withRemote((remote) => repository.git(args, { env: remoteEnv(remote), signal }));
  }

  async function fetch(ref: string): Promise<string> {
    if (fetched.has(ref)) return ref;
    const [commit = ref] = await withRemote((remote) => fetchRefs(repository, { ...remote, refs: [ref] }));
    fetched.add(commit);
    return commit;
  }

  async function defaultCommit(): Promise<string> {
    pinned ??= await fetch(`refs/heads/${about.default_branch}`);
    return pinned;
  }

  async function tip(branch: string): Promise<string | null> {
    const ref = `refs/heads/${branch}`;
    const lines = (await talk('ls-remote', '--end-of-options', url, ref)).toString().split('\n');
    return lines.find((line) => line.split('\t')[1] === ref)?.split('\t')[0] ?? null;
  }

  const lacksRight =
    (await github.access()).permissions.contents === 'read' ? 'the App may only read its contents' : null;
  return {
    repository,
    fullName: about.full_name,
    private: about.private,
    webUrl: about.html_url,
    host: URL.parse(url)?.host ?? '',
    defaultBranch: about.default_branch,
    readOnly: about.archived ? 'it is archived' : lacksRight,
    requiresSignOff: about.web_commit_signoff_required ?? false,
    fetch,
    async fetchBranches(): Promise<void> {
      branches ??= withRemote((remote) => fetchRefs(repository, { ...remote, refs: [], branches: true }));
      await branches;
    },
    fetchLfs: (commit, globs) => withRemote((remote) => fetchLfsFiles(repository, remote, commit, globs)),
    defaultCommit,
    tip,
    async push(commit: string, branch: string, expected: string | null): Promise<void> {
      const ref = `refs/heads/${branch}`;
      const lease = `--force-with-lease=${ref}:${expected ?? ''}`;
      await talk('push', '--quiet', lease, '--end-of-options', url, `${commit}:${ref}`);
    },
    read: async (...args) => (await repository.git(args)).toString().trim(),
    config: async () => loadConfig(repository, await defaultCommit()),
  };
}
