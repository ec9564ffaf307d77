import type { Redis } from 'ioredis';
import { keyOf } from './connection.ts';

const BEAT_MS = 10_000;

/** Tells workers that a webhook server is up, and so that a redelivery would be taken. Returns its `stop`. */
export function startHeartbeat(redis: Redis): () => void {
  function beat(): void {
    redis.set(keyOf('server-up'), 1, 'PX', 3 * BEAT_MS).catch(() => undefined);
  }
  beat();
  const timer = setInterval(beat, BEAT_MS);
  return () => clearInterval(timer);
}

export async function isServerUp(redis: Redis): Promise<boolean> {
  return (await redis.exists(keyOf('server-up'))) === 1;
}
