import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { keyOf } from './connection.ts';

const LEASE_MS = 15_000;
const TAKE = `local holder = redis.call('GET', KEYS[1])
if holder and holder ~= ARGV[1] then return 0 end
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
return 1`;
const RELEASE = `if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end`;

export interface Lock {
  name: string;
  /** A job that is retried after a kill has the same owner, and so takes its lock back at once. */
  owner: string;
}

/** Runs `work` while no other owner, on any machine, holds the lock. */
export async function withLock<Result>(redis: Redis, lock: Lock, work: () => Promise<Result>): Promise<Result> {
  const key = keyOf('lock', lock.name);
  const take = (): Promise<unknown> => redis.eval(TAKE, 1, key, lock.owner, LEASE_MS);
  while (!(await take())) await sleep(25 + Math.random() * 50);
  const renewal = setInterval(() => take().catch(() => undefined), LEASE_MS / 3);
  try {
    return await work();
  } finally {
    clearInterval(renewal);
    await redis.eval(RELEASE, 1, key, lock.owner);
  }
}
