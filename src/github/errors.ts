import { RequestError } from '@octokit/request-error';

const DEFAULT_PAUSE_MS = 60_000;

/** A request that was not sent, because GitHub has asked us to wait. */
export class RateLimited extends Error {
  override readonly name = 'RateLimited';
  readonly waitMs: number;

  constructor(waitMs: number) {
    super(`GitHub's rate limit holds for another ${Math.ceil(waitMs / 1000)} s`);
    this.waitMs = waitMs;
  }
}

/** Null for an error that is not from a GitHub request. */
export function statusOf(error: unknown): number | null {
  return error instanceof RequestError ? error.status : null;
}

/** How long GitHub asks us to wait; null when the error is not a rate limit. */
export function rateLimitMs(error: unknown): number | null {
  if (error instanceof RateLimited) return error.waitMs;
  if (!(error instanceof RequestError) || (error.status !== 403 && error.status !== 429)) return null;
  const headers = error.response?.headers ?? {};
  const retryAfter = Number(headers['retry-after']);
  if (retryAfter >= 0) return retryAfter * 1000;
  const reset = Number(headers['x-ratelimit-reset']);
  if (headers['x-ratelimit-remaining'] === '0' && reset > 0) return Math.max(1000, reset * 1000 - Date.now());
  // A secondary limit may come with no header, and then only its words tell it from a missing permission.
  return error.status === 429 || /rate limit/i.test(error.message) ? DEFAULT_PAUSE_MS : null;
}

/** GitHub understood the request and said no, so sending it again cannot help. */
export function isRefusal(error: unknown): boolean {
  return [400, 403, 404, 405, 410, 422, 451, 501].includes(statusOf(error) ?? 0) && rateLimitMs(error) === null;
}

/** For what we can do without: resolves to null where GitHub lacks the endpoint or the App lacks the right. */
export async function optional<Result>(request: Promise<Result>): Promise<Result | null> {
  try {
    return await request;
  } catch (error) {
    if (isRefusal(error)) return null;
    throw error;
  }
}

/** Resolves to null only when the thing is not there. */
export async function unlessMissing<Result>(request: Promise<Result>): Promise<Result | null> {
  try {
    return await request;
  } catch (error) {
    if (statusOf(error) === 404 || statusOf(error) === 410) return null;
    throw error;
  }
}
