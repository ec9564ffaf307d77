import type { Redis } from 'ioredis';
import { DAY_SECONDS, keyOf } from './connection.ts';

// Our open pull requests and their target branches, so that pushes and green runs elsewhere cost no request to GitHub.

const KEEP_SECONDS = 180 * DAY_SECONDS;

export async function trackPull(
  redis: Redis,
  repositoryId: number,
  { number, base }: { number: number; base: string },
): Promise<void> {
  const key = keyOf('open-pulls', repositoryId);
  await redis.multi().hset(key, number, base).expire(key, KEEP_SECONDS).exec();
}

export async function untrackPull(redis: Redis, repositoryId: number, number: number): Promise<void> {
  await redis.hdel(keyOf('open-pulls', repositoryId), String(number));
}

/** Their numbers; with `base`, only of those that target it. */
export async function trackedPulls(redis: Redis, repositoryId: number, base?: string): Promise<number[]> {
  const pulls = Object.entries(await redis.hgetall(keyOf('open-pulls', repositoryId)));
  return pulls.flatMap(([number, target]) => (base === undefined || target === base ? [Number(number)] : []));
}
