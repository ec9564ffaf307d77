import type { Redis } from 'ioredis';
import { z } from 'zod';
import { JOB_VERSION, parseStored, subjectSchema } from '../domain/job.ts';
import { DAY_SECONDS, keyOf } from './connection.ts';

const KEEP_SECONDS = 180 * DAY_SECONDS;

const caseSchema = z.object({
  version: z.literal(JOB_VERSION),
  subject: subjectSchema,
  thread: z.number().optional(),
  /** The latest run that left a trace, which a rerun continues. */
  lastRunId: z.string().optional(),
  /** The commit on which our pull request was proven. */
  provenOn: z.string().optional(),
  /** What we last published: the run that wrote the fix, the tree, and the commit of the target branch that it builds on. */
  published: z.object({ runId: z.string(), tree: z.string(), basedOn: z.string() }).optional(),
  /** The commits of our pull request on which CI failed and we followed up. */
  followedUp: z.array(z.string()).default([]),
  /** The runs that paid a model and found no fix. */
  fruitless: z.array(z.string()).default([]),
});
export type Case = z.infer<typeof caseSchema>;

/** What is remembered about one cause, from run to run. */
export interface Cases {
  get(repositoryId: number, caseId: string): Promise<Case | null>;
  /** Changes only the given fields. */
  update(repositoryId: number, caseId: string, fields: Partial<Case>): Promise<void>;
}

export function openCases(redis: Redis): Cases {
  return {
    async get(repositoryId: number, caseId: string): Promise<Case | null> {
      const stored = await redis.hgetall(keyOf('case', repositoryId, caseId));
      if (!stored.subject) return null;
      const fields = Object.entries(stored).map(([name, value]) => [name, JSON.parse(value)]);
      return parseStored(caseSchema, Object.fromEntries(fields));
    },

    async update(repositoryId: number, caseId: string, fields: Partial<Case>): Promise<void> {
      const key = keyOf('case', repositoryId, caseId);
      const given = Object.entries({ version: JOB_VERSION, ...fields }).filter(([, value]) => value !== undefined);
      await redis.hset(key, Object.fromEntries(given.map(([name, value]) => [name, JSON.stringify(value)])));
      await redis.expire(key, KEEP_SECONDS);
    },
  };
}
