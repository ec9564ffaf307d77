import type { Redis } from 'ioredis';
import { z } from 'zod';
import { JOB_VERSION, parseStored } from '../domain/job.ts';
import { type ReadinessJob, readinessJobSchema, readinessSchema } from '../domain/readiness.ts';
import { DAY_SECONDS, keyOf } from './connection.ts';
import type { Queues } from './queues.ts';

/** Behind every repair in the same queue. */
const PRIORITY = 2_000_000;
const KEPT_SECONDS = 90 * DAY_SECONDS;

const recordSchema = readinessSchema.extend({ checkedAt: z.iso.datetime() });
export type ReadinessRecord = z.infer<typeof recordSchema>;

export function isReadinessJob(data: unknown): boolean {
  return readinessJobSchema.pick({ kind: true }).safeParse(data).success;
}

export function readinessIdOf({ repositoryId, key }: Pick<ReadinessJob, 'repositoryId' | 'key'>): string {
  return `readiness-${repositoryId}-${encodeURIComponent(key)}`;
}

export async function enqueueReadiness(
  { queues }: { queues: Queues },
  { installationId, repositoryId, repository, key, thread }: Omit<ReadinessJob, 'version' | 'kind'>,
): Promise<void> {
  const job: ReadinessJob = {
    version: JOB_VERSION,
    kind: 'readiness',
    installationId,
    repositoryId,
    repository,
    key,
    thread,
  };
  await queues.repair.add(job.kind, job, { jobId: readinessIdOf(job), priority: PRIORITY });
}

/** The repository's latest result. */
export async function readReadiness(redis: Redis, repositoryId: number): Promise<ReadinessRecord | null> {
  const stored = await redis.get(keyOf('readiness', repositoryId));
  return stored === null ? null : parseStored(recordSchema, JSON.parse(stored));
}

export async function writeReadiness(redis: Redis, repositoryId: number, record: ReadinessRecord): Promise<void> {
  await redis.set(
    keyOf('readiness', repositoryId),
    JSON.stringify({ version: JOB_VERSION, ...record }),
    'EX',
    KEPT_SECONDS,
  );
}
