import { LRUCache } from 'lru-cache';
import type { RepositoryRef } from '../domain/job.ts';
import type { GitHubApp } from '../github/app.ts';
import { optional } from '../github/errors.ts';
import type { Person } from '../github/sign-in.ts';
import { siteOf } from '../github/web-url.ts';
import type { Repositories } from '../queue/repositories.ts';

/** What a page says of the repository that it shows. */
export interface Origin {
  repository: string;
  repositoryId?: number;
  /** Absent for a run of the command line. */
  webUrl?: string;
  commit?: string;
}

/** `closed` is for a repository that the App does not serve, or no longer serves. */
export type Access = 'write' | 'read' | 'none' | 'closed';
export type AccessOf = (origin: Origin, person: Person | null) => Promise<Access>;

interface Served {
  ref: RepositoryRef;
  isPublic: boolean;
}

/** How long GitHub's answers are believed, since a live page asks every few seconds. */
const BELIEVED_MS = 60_000;
const REQUEST_MS = 10_000;
const ACCESS: Record<string, Access> = { admin: 'write', maintain: 'write', write: 'write', read: 'read' };

/** Shares one answer among the requests that wait for it. A failure is not kept. */
function remembered<Answer>(): (key: string, ask: () => Promise<Answer>) => Promise<Answer> {
  const answers = new LRUCache<string, Promise<Answer>>({ max: 10_000, ttl: BELIEVED_MS });
  return (key, ask) => {
    const known = answers.get(key);
    if (known) return known;
    const asked = ask();
    answers.set(key, asked);
    asked.catch(() => answers.delete(key));
    return asked;
  };
}

/** An Enterprise Server may be closed to the world, and still calls its repositories public. */
async function opensForAnyone(webUrl: string): Promise<boolean> {
  if (webUrl.startsWith('https://github.com/')) return true;
  const response = await fetch(webUrl, { redirect: 'manual', signal: AbortSignal.timeout(REQUEST_MS) });
  await response.body?.cancel();
  return response.status === 200;
}

/** A page is as open as its repository is now. GitHub is asked, since nothing that a run recorded can say that. */
export function createAccess(app: GitHubApp, repositories: Repositories): AccessOf {
  const site = siteOf(app);
  const served = remembered<Served | null>();
  const granted = remembered<Access>();

  /** A name may have passed to another repository, so without an id, the run's commit must be there too. */
  async function byName({ repository, repositoryId, commit }: Origin): Promise<RepositoryRef | null> {
    const ref = await app.findRepository(repository);
    if (!ref || repositoryId) return ref?.repositoryId === repositoryId ? ref : null;
    const { octokit, repo } = app.repository(ref);
    return commit && (await optional(octokit.git.getCommit({ ...repo, commit_sha: commit }))) ? ref : null;
  }

  async function describe(ref: RepositoryRef | null): Promise<Served | null> {
    if (!ref) return null;
    const { octokit, access } = app.repository(ref);
    // A new token is given only while the App is installed there and not suspended.
    const listed = await optional(access(true).then(() => octokit.apps.listReposAccessibleToInstallation()));
    const about = listed?.data.repositories.find(({ id }) => id === ref.repositoryId);
    if (!about) return null;
    const isPublic = !about.private && (await opensForAnyone(about.html_url));
    return { ref: { ...ref, repository: about.full_name }, isPublic };
  }

  async function find(origin: Origin): Promise<Served | null> {
    const known = origin.repositoryId ? await repositories.get(origin.repositoryId) : null;
    return (await describe(known)) ?? describe(await byName(origin));
  }

  async function permissionOf(ref: RepositoryRef, { id, login }: Person): Promise<Access> {
    const { octokit, repo } = app.repository(ref);
    const found = (await optional(octokit.repos.getCollaboratorPermissionLevel({ ...repo, username: login })))?.data;
    // A login can pass to somebody else during a session.
    return (found?.user?.id === id && ACCESS[found.permission]) || 'none';
  }

  return async (origin, person) => {
    const { repository, repositoryId, webUrl, commit } = origin;
    if (!webUrl?.startsWith(`${site}/`)) return 'closed';
    if (repositoryId && (await repositories.isRemoved(repositoryId))) return 'closed';
    const found = await served(String(repositoryId || `${repository} ${commit}`), () => find(origin));
    if (!found || (await repositories.isRemoved(found.ref.repositoryId))) return 'closed';
    const own = person
      ? await granted(`${found.ref.repositoryId} ${person.id}`, () => permissionOf(found.ref, person))
      : 'none';
    return own === 'none' && found.isPublic ? 'read' : own;
  };
}
