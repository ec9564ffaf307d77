import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import type { Repository } from './repository.ts';
import { GitError, nullIfRefused } from './run-git.ts';
import { hasCommit, listSubmodules } from './submodules.ts';
import { resolveRevision } from './trees.ts';

export interface Remote {
  url: string;
  token?: string;
  signal?: AbortSignal;
  /** Leaves out the history beyond this many commits. */
  depth?: number;
}

export interface FetchOptions extends Remote {
  /** Commit ids or ref names. */
  refs: readonly string[];
  /** Also fetches the remote's branches, which a job sees as `origin/*`. */
  branches?: boolean;
}

const ATTEMPTS = 3;
const BRANCHES = '+refs/heads/*:refs/heads/*';

export function basicAuthorization(token: string): string {
  return `Basic ${Buffer.from(`x-access-token:${token}`).toString('base64')}`;
}

/** The variables with which git talks to a remote. The token is in no argument or file, and goes to one origin. */
export function remoteEnv({ url, token }: Remote): Record<string, string> {
  const settings: [string, string][] = [
    ['http.lowSpeedLimit', '1000'],
    ['http.lowSpeedTime', '60'],
  ];
  if (token && /^https?:/.test(url)) {
    settings.push([`http.${new URL(url).origin}/.extraHeader`, `Authorization: ${basicAuthorization(token)}`]);
  }
  const pairs = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return {
    GIT_ALLOW_PROTOCOL: 'https:http:file',
    GIT_CONFIG_COUNT: `${settings.length}`,
    ...Object.fromEntries(pairs),
  };
}

/** Jobs share a repository, so a fetch may lose a race for a ref's lock. The next try finds the work done. */
export async function fetchRefspecs(
  repository: Repository,
  remote: Remote,
  refspecs: readonly string[],
): Promise<void> {
  const flags = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-auto-gc', '--update-shallow', '--prune'];
  if (remote.depth) flags.push(`--depth=${remote.depth}`);
  for (let attempt = 1; ; attempt++) {
    try {
      const args = ['fetch', ...flags, '--end-of-options', remote.url, ...refspecs];
      await repository.git(args, { env: remoteEnv(remote), signal: remote.signal });
      return;
    } catch (error) {
      if (!(error instanceof GitError) || attempt === ATTEMPTS) throw error;
      await setTimeout(attempt * 100, undefined, { signal: remote.signal });
    }
  }
}

/** Fetches a commit by its id. The ref keeps its objects, and tells later fetches what is here. */
export function fetchCommit(repository: Repository, remote: Remote, commit: string): Promise<void> {
  return fetchRefspecs(repository, remote, [`+${commit}:refs/commits/${commit}`]);
}

/** Only submodules on the parent's own host are followed: a repository must not point the worker anywhere else. */
export function submoduleUrl(parentUrl: string, declared: string): string | null {
  const base = `${parentUrl.replace(/\/$/, '')}/`;
  if (!/^https?:/.test(base)) return null;
  const parent = new URL(base);
  const portless = declared.replace(/^((?:ssh|git):\/\/[^/]+):\d+\//, '$1/');
  const ssh = /^(?:ssh:\/\/|git:\/\/)?(?:[\w.-]+@)?([\w.-]+)[:/](?!\/)(.+)$/.exec(portless);
  const spelled = ssh?.[1] === parent.hostname ? `/${ssh[2]}` : declared;
  if (!/^(https?:|\.{0,2}\/)/.test(spelled) || !URL.canParse(spelled, base)) return null;
  const url = new URL(spelled, base);
  return url.origin === parent.origin ? url.origin + url.pathname : null;
}

/** One that cannot be fetched is left out, and set-up reports it. */
async function fetchSubmodules(repository: Repository, remote: Remote, commit: string): Promise<void> {
  for (const submodule of await listSubmodules(repository, commit)) {
    const url = submodule.url && submoduleUrl(remote.url, submodule.url);
    if (!url) continue;
    if (!(await hasCommit(repository, submodule.commit))) {
      await fetchCommit(repository, { ...remote, url }, submodule.commit).catch(nullIfRefused);
    }
    await fetchSubmodules(repository, { ...remote, url }, submodule.commit);
  }
}

/** Fetches refs with their history, the remote's tags and their submodules, and returns their commit ids. */
export async function fetchRefs(
  repository: Repository,
  { refs, branches, ...remote }: FetchOptions,
): Promise<string[]> {
  const incoming = `refs/incoming/${randomUUID()}`;
  const refspecs = refs.map((ref, index) => `+${ref}:${incoming}-${index}`);
  await fetchRefspecs(repository, remote, [...refspecs, '+refs/tags/*:refs/tags/*', ...(branches ? [BRANCHES] : [])]);
  const commits: string[] = [];
  for (const index of refs.keys()) {
    const commit = await resolveRevision(repository, `${incoming}-${index}`, 'commit');
    const stdin = `update refs/commits/${commit} ${commit}\ndelete ${incoming}-${index}\n`;
    // Losing a race here leaves the incoming ref, which keeps the commit just as well.
    await repository.git(['update-ref', '--stdin'], { stdin }).catch(nullIfRefused);
    await fetchSubmodules(repository, remote, commit);
    commits.push(commit);
  }
  return commits;
}
