import type { Redis } from 'ioredis';
import { z } from 'zod';
import { JOB_VERSION, parseStored, type RepositoryRef } from '../domain/job.ts';
import { keyOf } from './connection.ts';

const knownSchema = z.object({
  version: z.literal(JOB_VERSION),
  installationId: z.number(),
  repositoryId: z.number(),
  repository: z.string(),
});

/** The repositories that the App has served, by id, with the name and installation that each had last. */
export interface Repositories {
  note(ref: RepositoryRef): Promise<void>;
  get(repositoryId: number): Promise<RepositoryRef | null>;
  list(): Promise<RepositoryRef[]>;
  setRemoved(repositoryId: number, removed: boolean): Promise<void>;
  /** The App was taken off it, so nothing of it may be shown or kept in a cache. */
  isRemoved(repositoryId: number): Promise<boolean>;
  listRemoved(): Promise<number[]>;
}

export function openRepositories(redis: Redis): Repositories {
  const knownKey = keyOf('repositories');
  const removedKey = keyOf('removed-repositories');
  const read = (stored: string): RepositoryRef => parseStored(knownSchema, JSON.parse(stored));

  return {
    async note({ installationId, repositoryId, repository }: RepositoryRef): Promise<void> {
      const known = { version: JOB_VERSION, installationId, repositoryId, repository };
      await redis.hset(knownKey, repositoryId, JSON.stringify(known));
    },

    async get(repositoryId: number): Promise<RepositoryRef | null> {
      const stored = await redis.hget(knownKey, String(repositoryId));
      return stored === null ? null : read(stored);
    },

    async list(): Promise<RepositoryRef[]> {
      return (await redis.hvals(knownKey)).map(read);
    },

    async setRemoved(repositoryId: number, removed: boolean): Promise<void> {
      await (removed ? redis.sadd(removedKey, repositoryId) : redis.srem(removedKey, repositoryId));
    },

    async isRemoved(repositoryId: number): Promise<boolean> {
      return (await redis.sismember(removedKey, repositoryId)) === 1;
    },

    async listRemoved(): Promise<number[]> {
      return (await redis.smembers(removedKey)).map(Number);
    },
  };
}
