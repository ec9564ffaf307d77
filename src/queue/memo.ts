import type { Redis } from 'ioredis';
import { z } from 'zod';
import { JOB_VERSION, parseStored } from '../domain/job.ts';
import { keyOf, REMEMBER_SECONDS } from './connection.ts';

/** Undefined when nothing has been decided under this name. */
export async function recall<Value>(redis: Redis, name: string, schema: z.ZodType<Value>): Promise<Value | undefined> {
  const stored = await redis.get(keyOf('decided', name));
  return stored === null ? undefined : parseStored(z.object({ value: schema }), JSON.parse(stored)).value;
}

/** Makes a decision once, so that a retried job goes on with the same commit, run id or answer. */
export async function decideOnce<Value>(
  redis: Redis,
  name: string,
  schema: z.ZodType<Value>,
  decide: () => Value | Promise<Value>,
): Promise<Value> {
  const earlier = await recall(redis, name, schema);
  if (earlier !== undefined) return earlier;
  const value = await decide();
  await redis.set(keyOf('decided', name), JSON.stringify({ version: JOB_VERSION, value }), 'EX', REMEMBER_SECONDS);
  return value;
}

export async function keepDecision(redis: Redis, name: string, seconds: number): Promise<void> {
  await redis.expire(keyOf('decided', name), Math.max(seconds, REMEMBER_SECONDS));
}

export async function forgetDecision(redis: Redis, name: string): Promise<void> {
  await redis.del(keyOf('decided', name));
}
