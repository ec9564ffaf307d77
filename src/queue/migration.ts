import type { Redis } from 'ioredis';
import { z } from 'zod';
import type { RepositoryRef } from '../domain/job.ts';
import { keyOf } from './connection.ts';
import type { State } from './state.ts';

// Release 0.1.0 keyed its records by `owner/name`. This moves them to the repository's id.

type FindRepository = (fullName: string) => Promise<RepositoryRef | null>;
type IdOf = (fullName: string) => Promise<number | undefined>;

const NAMED_KEY = new RegExp(
  `^(${keyOf('(?:case|stopped|spent:[\\d-]+:repository|decided:(?:follow-up|rerun))')}:)([^:/]+/[^:/]+)(.*)$`,
);
/** Where both keys exist, what is under the id is the newer. */
const MOVE = `if redis.call('EXISTS', KEYS[1]) == 0 or redis.call('RENAMENX', KEYS[1], KEYS[2]) == 1 then return end
if redis.call('TYPE', KEYS[1]).ok == 'hash' then
  local fields = redis.call('HGETALL', KEYS[1])
  for index = 1, #fields, 2 do redis.call('HSETNX', KEYS[2], fields[index], fields[index + 1]) end
end
redis.call('DEL', KEYS[1])`;
/** Another worker may have closed the run meanwhile, and it must not come back. */
const REPLACE_FIELD = `if redis.call('HGET', KEYS[1], ARGV[1]) == ARGV[2] then redis.call('HSET', KEYS[1], ARGV[1], ARGV[3]) end`;

const recordSchema = z.looseObject({ repository: z.string(), repositoryId: z.number().optional() });

async function* keysLike(redis: Redis, pattern: string): AsyncGenerator<string> {
  for await (const keys of redis.scanStream({ match: keyOf(pattern), count: 1000 })) yield* keys;
}

/** Null when there is nothing to change. */
async function withId(stored: string, idOf: IdOf): Promise<string | null> {
  const record = recordSchema.safeParse(JSON.parse(stored)).data;
  const repositoryId = record && !record.repositoryId && (await idOf(record.repository));
  return repositoryId ? JSON.stringify({ ...record, repositoryId }) : null;
}

async function moveKeys(redis: Redis, idOf: IdOf): Promise<void> {
  for await (const key of keysLike(redis, '*/*')) {
    const [, before, name, after] = NAMED_KEY.exec(key) ?? [];
    const id = name && (await idOf(name));
    if (id) await redis.eval(MOVE, 2, key, `${before}${id}${after}`);
  }
}

async function identifyRecords(redis: Redis, hash: string, idOf: IdOf): Promise<void> {
  for (const [field, stored] of Object.entries(await redis.hgetall(hash))) {
    const changed = await withId(stored, idOf);
    if (changed) await redis.eval(REPLACE_FIELD, 1, hash, field, stored, changed);
  }
}

async function identifyJobs(redis: Redis, idOf: IdOf): Promise<void> {
  for await (const key of keysLike(redis, 'job:*')) {
    const stored = await redis.get(key);
    const changed = stored && (await withId(stored, idOf));
    if (changed) await redis.set(key, changed, 'XX');
  }
}

async function moveFates(redis: Redis, idOf: IdOf): Promise<void> {
  const hash = keyOf('track-record', 'fates');
  for (const [field, fate] of Object.entries(await redis.hgetall(hash))) {
    const [name = '', number] = field.split('#');
    const id = name.includes('/') && (await idOf(name));
    if (id) await redis.multi().hsetnx(hash, `${id}#${number}`, fate).hdel(hash, field).exec();
  }
}

/** It can be repeated, interrupted, and run by several workers at once. What GitHub does not know stays as it is. */
export async function migrateState({ redis, repositories }: State, findRepository: FindRepository): Promise<void> {
  const ids = new Map<string, number | undefined>();
  async function idOf(fullName: string): Promise<number | undefined> {
    if (!ids.has(fullName)) {
      const found = await findRepository(fullName);
      if (found) await repositories.note(found);
      ids.set(fullName, found?.repositoryId);
    }
    return ids.get(fullName);
  }

  await moveKeys(redis, idOf);
  await identifyJobs(redis, idOf);
  for await (const hash of keysLike(redis, 'open-runs:*')) await identifyRecords(redis, hash, idOf);
  await identifyRecords(redis, keyOf('track-record', 'runs'), idOf);
  await moveFates(redis, idOf);
}
