import type { Redis } from 'ioredis';
import { keyOf } from './connection.ts';

/** GitHub allows an installation 500 writes of content an hour. An update is two, and results need the rest. */
const UPDATES_PER_HOUR = 100;
const HOUR_SECONDS = 3600;

/** Takes one update from what all of an installation's runs may show this hour. False when none is left. */
export async function takeProgressUpdate(redis: Redis, installationId: number): Promise<boolean> {
  const key = keyOf('progress-updates', installationId);
  const replies = await redis.multi().set(key, 0, 'EX', HOUR_SECONDS, 'NX').incr(key).exec();
  return Number(replies?.[1]?.[1]) <= UPDATES_PER_HOUR;
}
