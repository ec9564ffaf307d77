import { createAppAuth } from '@octokit/auth-app';
import type { Octokit } from '@octokit/rest';
import type { RepositoryRef } from '../domain/job.ts';
import { createClient } from './client.ts';
import { optional } from './errors.ts';

export { SILENT } from './client.ts';

export interface AppCredentials {
  appId: number;
  privateKey: string;
  apiUrl: string;
}

export interface AppOptions {
  /** Spaces writes as GitHub asks. On by default. */
  paced?: boolean;
  now?: () => number;
}

/** The App's bot account, as git names it. */
export interface Identity {
  name: string;
  email: string;
}

export interface Access {
  token: string;
  permissions: Partial<Record<string, string>>;
}

/** One repository, reached with a token that opens no other. */
export interface GitHub {
  octokit: Octokit;
  repositoryId: number;
  /** To be spread into a request's parameters. */
  repo: { owner: string; repo: string };
  /** The cached token, which may have only a minute left, or with `refresh` a new one. */
  access(refresh?: boolean): Promise<Access>;
  identity(): Promise<Identity>;
}

export interface GitHubApp {
  /** Speaks as the App itself. */
  octokit: Octokit;
  repository(ref: RepositoryRef): GitHub;
  /** The repository's name now, with a new token that holds the App's permissions now. Null if GitHub does not say. */
  currentName(ref: RepositoryRef): Promise<string | null>;
  /** The repository that has, or last had, this name. Null when the App is not installed there. */
  findRepository(fullName: string): Promise<RepositoryRef | null>;
}

function splitName(fullName: string): GitHub['repo'] {
  const [owner = '', repo = ''] = fullName.split('/');
  return { owner, repo };
}

export function createGitHubApp(
  { appId, privateKey, apiUrl }: AppCredentials,
  { paced = true, now = Date.now }: AppOptions = {},
): GitHubApp {
  const shared = { baseUrl: apiUrl, limitedUntil: new Map<string, number>(), paced, now };
  const app: Octokit = createClient({
    ...shared,
    account: 'app',
    authorize: async () => `Bearer ${(await auth({ type: 'app' })).token}`,
  });
  const auth = createAppAuth({ appId, privateKey, request: app.request });
  let identity: Identity | undefined;

  function asInstallation(installationId: number, access: GitHub['access']): Octokit {
    const authorize = async (refused: boolean): Promise<string> => `token ${(await access(refused)).token}`;
    return createClient({ ...shared, account: `installation-${installationId}`, authorize });
  }

  async function lookUpIdentity(octokit: Octokit): Promise<Identity> {
    const name = `${(await optional(app.apps.getAuthenticated()))?.data?.slug ?? 'agent-fix'}[bot]`;
    const id = (await optional(octokit.users.getByUsername({ username: name })))?.data.id;
    const { hostname, pathname } = new URL(apiUrl);
    const site = pathname.startsWith('/api/v3') ? hostname : 'github.com';
    return { name, email: `${id ? `${id}+` : ''}${name}@users.noreply.${site}` };
  }

  function repository({ installationId, repositoryId, repository: fullName }: RepositoryRef): GitHub {
    const access: GitHub['access'] = (refresh) =>
      auth({ type: 'installation', installationId, repositoryIds: [repositoryId], refresh });
    const octokit = asInstallation(installationId, access);
    return {
      octokit,
      repositoryId,
      repo: splitName(fullName),
      access,
      async identity(): Promise<Identity> {
        identity ??= await lookUpIdentity(octokit);
        return identity;
      },
    };
  }

  async function currentName(ref: RepositoryRef): Promise<string | null> {
    const { octokit, access } = repository(ref);
    const listed = await optional(access(true).then(() => octokit.apps.listReposAccessibleToInstallation()));
    return listed?.data.repositories.find(({ id }) => id === ref.repositoryId)?.full_name ?? null;
  }

  async function findRepository(fullName: string): Promise<RepositoryRef | null> {
    const named = splitName(fullName);
    const installationId = (await optional(app.apps.getRepoInstallation(named)))?.data.id;
    if (installationId === undefined) return null;
    const octokit = asInstallation(installationId, (refresh) =>
      auth({ type: 'installation', installationId, permissions: { metadata: 'read' }, refresh }),
    );
    const found = (await optional(octokit.repos.get(named)))?.data;
    return found ? { installationId, repositoryId: found.id, repository: found.full_name } : null;
  }

  return { octokit: app, repository, currentName, findRepository };
}
