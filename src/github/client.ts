import { setTimeout as sleep } from 'node:timers/promises';
import { throttling } from '@octokit/plugin-throttling';
import { Octokit } from '@octokit/rest';
import { isRefusal, RateLimited, rateLimitMs, statusOf } from './errors.ts';
import { maskWrites } from './mask-writes.ts';

export interface ClientOptions {
  baseUrl: string;
  /** Gives the `Authorization` header. It is told when GitHub has just refused its last answer. */
  authorize(refused: boolean): Promise<string>;
  /** Whose rate limit the requests count against. Clients of one account share their pace and their pauses. */
  account: string;
  /** When each account that has met a rate limit may speak again. */
  limitedUntil: Map<string, number>;
  paced: boolean;
  now(): number;
}

const TRIES = 3;
/** A longer wait goes back to the queue, where it holds no worker. */
const LONGEST_PAUSE_MS = 5000;
const REQUEST_MS = 60_000;
export const SILENT = { debug(): void {}, info(): void {}, warn(): void {}, error(): void {} };

const PacedOctokit = Octokit.plugin(throttling);

/** The time limit starts here, after the request has waited for its turn. */
function fetchInTime(url: string, init: RequestInit): Promise<Response> {
  return fetch(url, { ...init, signal: init.signal ?? AbortSignal.timeout(REQUEST_MS) });
}

/** A write that failed may have happened all the same, so only its job, which looks first, may send it again. */
function isWorthRepeating(error: unknown, method: string): boolean {
  const status = statusOf(error) ?? 0;
  return status === 401 || (method !== 'POST' && status >= 500 && !isRefusal(error));
}

/** Octokit gives a body that broke off as an empty one, which would pass for "no comments" or "no pull requests". */
function requireWhole<Reply extends { status: number; data: unknown }>(reply: Reply): Reply {
  if (reply.status === 200 && reply.data === '') throw new Error("GitHub's reply broke off");
  return reply;
}

export function createClient({ baseUrl, authorize, account, limitedUntil, paced, now }: ClientOptions): Octokit {
  const octokit = new PacedOctokit({
    baseUrl,
    userAgent: 'agent-fix',
    log: SILENT,
    request: { fetch: fetchInTime },
    // The plugin would sleep through a limit inside the one request that met it, while the others went on.
    throttle: { enabled: paced, id: account, onRateLimit: () => false, onSecondaryRateLimit: () => false },
  });
  maskWrites(octokit);

  /** GitHub may ban an App that keeps asking while it is limited. */
  async function respectLimit(): Promise<void> {
    const wait = (limitedUntil.get(account) ?? 0) - now();
    if (wait > LONGEST_PAUSE_MS) throw new RateLimited(wait);
    if (wait > 0) await sleep(wait);
  }

  octokit.hook.wrap('request', async (request, options) => {
    let refused = false;
    for (let tries = 1; ; tries++) {
      await respectLimit();
      options.headers.authorization = await authorize(refused);
      try {
        return requireWhole(await request(options));
      } catch (error) {
        const limited = rateLimitMs(error);
        if (limited !== null) limitedUntil.set(account, now() + limited);
        if (tries === TRIES || (limited === null && !isWorthRepeating(error, options.method))) throw error;
        refused = statusOf(error) === 401;
        if (limited === null) await sleep(250 * tries);
      }
    }
  });
  return octokit;
}
