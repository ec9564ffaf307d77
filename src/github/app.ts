import { setTimeout as sleep } from 'node:timers/promises';
import { createAppAuth } from '@octokit/auth-app';
import { Octokit } from '@octokit/rest';
import { isRefusal, optional, rateLimitMs, statusOf } from './errors.ts';

export interface AppCredentials {
  appId: number;
  privateKey: string;
  apiUrl: string;
}

/** The App's bot account, as git names it. */
export interface Identity {
  name: string;
  email: string;
}

/** One repository, reached with a token that opens no other. */
export interface GitHub {
  octokit: Octokit;
  /** To be spread into a request's parameters. */
  repo: { owner: string; repo: string };
  /** A new token, with its whole hour ahead of it, and the permissions that it holds. */
  newToken(): Promise<{ token: string; permissions: Partial<Record<string, string>> }>;
  identity(): Promise<Identity>;
}

export interface GitHubApp {
  /** Speaks as the App itself. */
  octokit: Octokit;
  repository(installationId: number, fullName: string): GitHub;
}

const TRIES = 3;
/** A longer wait goes back to the queue, where it holds no worker. */
const LONGEST_PAUSE_MS = 5000;
const REQUEST_MS = 60_000;
export const SILENT = { debug(): void {}, info(): void {}, warn(): void {}, error(): void {} };

/** A write that failed may have happened all the same, so only its job, which looks first, may send it again. */
function pauseBeforeRetry(error: unknown, method: string, tries: number): number | null {
  const limited = rateLimitMs(error);
  if (limited !== null) return limited <= LONGEST_PAUSE_MS ? limited : null;
  if (statusOf(error) === 401) return 0;
  return method !== 'POST' && (statusOf(error) ?? 0) >= 500 && !isRefusal(error) ? 250 * tries : null;
}

/** Octokit gives a body that broke off as an empty one, which would pass for "no comments" or "no pull requests". */
function requireWhole<Reply extends { status: number; data: unknown }>(reply: Reply): Reply {
  if (reply.status === 200 && reply.data === '') throw new Error("GitHub's reply broke off");
  return reply;
}

/** `authorize` is told when GitHub has just refused its last answer. */
function createClient(baseUrl: string, authorize: (refused: boolean) => Promise<string>): Octokit {
  const octokit = new Octokit({ baseUrl, userAgent: 'agent-fix', log: SILENT });
  octokit.hook.wrap('request', async (request, options) => {
    const ownSignal = options.request?.signal;
    let refused = false;
    for (let tries = 1; ; tries++) {
      options.headers.authorization = await authorize(refused);
      options.request = { ...options.request, signal: ownSignal ?? AbortSignal.timeout(REQUEST_MS) };
      try {
        return requireWhole(await request(options));
      } catch (error) {
        const pause = pauseBeforeRetry(error, options.method, tries);
        if (pause === null || tries === TRIES) throw error;
        refused = statusOf(error) === 401;
        await sleep(pause);
      }
    }
  });
  return octokit;
}

export function createGitHubApp({ appId, privateKey, apiUrl }: AppCredentials): GitHubApp {
  const auth = createAppAuth({ appId, privateKey });
  const app = createClient(apiUrl, async () => `Bearer ${(await auth({ type: 'app' })).token}`);
  let identity: Identity | undefined;

  async function lookUpIdentity(octokit: Octokit): Promise<Identity> {
    const name = `${(await optional(app.apps.getAuthenticated()))?.data?.slug ?? 'agent-fix'}[bot]`;
    const id = (await optional(octokit.users.getByUsername({ username: name })))?.data.id;
    const { hostname, pathname } = new URL(apiUrl);
    const site = pathname.startsWith('/api/v3') ? hostname : 'github.com';
    return { name, email: `${id ? `${id}+` : ''}${name}@users.noreply.${site}` };
  }

  function repository(installationId: number, fullName: string): GitHub {
    const [owner = '', repo = ''] = fullName.split('/');
    let current: string | undefined;

    async function newToken(): ReturnType<GitHub['newToken']> {
      const wanted = { installation_id: installationId, repositories: [repo] };
      const { data } = await app.apps.createInstallationAccessToken(wanted);
      current = data.token;
      return { token: data.token, permissions: data.permissions ?? {} };
    }

    const octokit = createClient(apiUrl, async (refused) => {
      return `token ${current && !refused ? current : (await newToken()).token}`;
    });
    return {
      octokit,
      repo: { owner, repo },
      newToken,
      async identity(): Promise<Identity> {
        identity ??= await lookUpIdentity(octokit);
        return identity;
      },
    };
  }

  return { octokit: app, repository };
}
