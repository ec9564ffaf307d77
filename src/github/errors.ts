import { z } from 'zod';

const DEFAULT_PAUSE_MS = 60_000;

/** The shape of Octokit's errors. One without a `response` never reached GitHub. */
const requestErrorSchema = z.object({
  name: z.literal('HttpError'),
  status: z.number(),
  message: z.string(),
  response: z.object({ headers: z.record(z.string(), z.unknown()) }).optional(),
});

/** Null for an error that is not from a GitHub request. */
export function statusOf(error: unknown): number | null {
  return requestErrorSchema.safeParse(error).data?.status ?? null;
}

/** How long GitHub asks us to wait; null when the error is not a rate limit. */
export function rateLimitMs(error: unknown): number | null {
  const failure = requestErrorSchema.safeParse(error).data;
  if (!failure || (failure.status !== 403 && failure.status !== 429)) return null;
  const headers = failure.response?.headers ?? {};
  const retryAfter = Number(headers['retry-after']);
  if (retryAfter >= 0) return retryAfter * 1000;
  const reset = Number(headers['x-ratelimit-reset']);
  if (headers['x-ratelimit-remaining'] === '0' && reset > 0) return Math.max(1000, reset * 1000 - Date.now());
  // A secondary limit may come with no header, and then only its words tell it from a missing permission.
  return failure.status === 429 || /rate limit/i.test(failure.message) ? DEFAULT_PAUSE_MS : null;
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
