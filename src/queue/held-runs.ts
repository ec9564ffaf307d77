import type { Redis } from 'ioredis';
import { z } from 'zod';
import { caseIdOf, JOB_VERSION, parseStored, type RepairJob, repairJobSchema } from '../domain/job.ts';
import { keyOf } from './connection.ts';

const heldRunSchema = z.object({ version: z.literal(JOB_VERSION), job: repairJobSchema, heldAt: z.number() });
export type HeldRun = z.infer<typeof heldRunSchema>;

function keyFor(repositoryId: number): string {
  return keyOf('held-runs', repositoryId);
}

/** A case has one at most: its latest run whose fix waits for a maintainer. */
export async function holdRun(redis: Redis, job: RepairJob, seconds: number): Promise<void> {
  const held: HeldRun = { version: JOB_VERSION, job, heldAt: Date.now() };
  const key = keyFor(job.repositoryId);
  await redis.multi().hset(key, caseIdOf(job.subject), JSON.stringify(held)).expire(key, seconds).exec();
}

export async function dropHold(redis: Redis, job: RepairJob): Promise<void> {
  await redis.hdel(keyFor(job.repositoryId), caseIdOf(job.subject));
}

export async function listHeldRuns(redis: Redis, repositoryId: number): Promise<HeldRun[]> {
  return (await redis.hvals(keyFor(repositoryId))).map((stored) => parseStored(heldRunSchema, JSON.parse(stored)));
}
