import { afterAll } from 'vitest';
import { startPrivateRedis } from '../../src/queue/private-redis.ts';
import { temporaryFolder } from './folders.ts';

const started = [];
afterAll(() => Promise.all(started.map((redis) => redis.stop())));

/** An empty, real Redis as `{ url, stop }`. It is stopped when the test file ends. */
export async function testRedis() {
  const redis = await startPrivateRedis(temporaryFolder());
  started.push(redis);
  return redis;
}
