import type { Redis } from 'ioredis';
import { z } from 'zod';
import {
  caseIdOf,
  JOB_VERSION,
  parseStored,
  type RepairJob,
  repairJobSchema,
  repositoryRefSchema,
} from '../domain/job.ts';
import { keyOf, REMEMBER_SECONDS } from './connection.ts';

const openRunSchema = z.object({
  version: z.literal(JOB_VERSION),
  runId: z.string(),
  ...repositoryRefSchema.shape,
  caseId: z.string(),
  /** Every issue and pull request that the run concerns. */
  threads: z.array(z.number()),
  /** Rises with each run admitted. */
  order: z.number(),
  admittedAt: z.number(),
});
export type OpenRun = z.infer<typeof openRunSchema>;

/** The runs that are queued or under way, across all workers. */
export interface OpenRuns {
  add(job: RepairJob): Promise<void>;
  remove(run: { installationId: number; runId: string }): Promise<void>;
  /** Outlives the queue's copy, so that a run can be closed even when that one is gone. */
  job(runId: string): Promise<RepairJob | null>;
  count(installationId: number): Promise<number>;
  /** Oldest first. */
  list(installationId: number, repositoryId?: number): Promise<OpenRun[]>;
  listAll(): Promise<OpenRun[]>;
  /** Whichever worker has the run notices within a moment. The first reason stands. */
  cancel(runId: string, reason: string): Promise<void>;
  cancellation(runId: string): Promise<string | null>;
  /** Remembers a `stop`, for the earlier triggers that it has overtaken. */
  markStopped(repositoryId: number, thread: number, at: number): Promise<void>;
  stoppedSince(job: RepairJob, since: number): Promise<boolean>;
}

function threadsOf({ subject, thread }: RepairJob): number[] {
  const numbers = [thread, subject.kind === 'issue' ? subject.number : subject.pullNumber];
  return numbers.filter((number) => number !== undefined);
}

export function openRuns(redis: Redis): OpenRuns {
  const installationsKey = keyOf('installations');
  const runsKey = (installationId: number): string => keyOf('open-runs', installationId);

  async function list(installationId: number, repositoryId?: number): Promise<OpenRun[]> {
    const runs = (await redis.hvals(runsKey(installationId))).map((run) => parseStored(openRunSchema, JSON.parse(run)));
    return runs.filter((run) => !repositoryId || run.repositoryId === repositoryId).sort((a, b) => a.order - b.order);
  }

  return {
    list,

    async add(job: RepairJob): Promise<void> {
      const { runId, installationId, repositoryId, repository } = job;
      const run: OpenRun = {
        version: JOB_VERSION,
        runId,
        installationId,
        repositoryId,
        repository,
        caseId: caseIdOf(job.subject),
        threads: threadsOf(job),
        order: await redis.incr(keyOf('run-order')),
        admittedAt: Date.now(),
      };
      await redis.set(keyOf('job', runId), JSON.stringify(job));
      await redis.sadd(installationsKey, installationId);
      await redis.hsetnx(runsKey(installationId), runId, JSON.stringify(run));
    },

    async remove({ installationId, runId }): Promise<void> {
      await redis.multi().hdel(runsKey(installationId), runId).del(keyOf('job', runId)).exec();
    },

    async job(runId: string): Promise<RepairJob | null> {
      const stored = await redis.get(keyOf('job', runId));
      return stored === null ? null : parseStored(repairJobSchema, JSON.parse(stored));
    },

    count(installationId: number): Promise<number> {
      return redis.hlen(runsKey(installationId));
    },

    async listAll(): Promise<OpenRun[]> {
      const installations = await redis.smembers(installationsKey);
      return (await Promise.all(installations.map((id) => list(Number(id))))).flat();
    },

    async cancel(runId: string, reason: string): Promise<void> {
      await redis.set(keyOf('cancelled', runId), reason, 'EX', REMEMBER_SECONDS, 'NX');
    },

    cancellation(runId: string): Promise<string | null> {
      return redis.get(keyOf('cancelled', runId));
    },

    async markStopped(repositoryId: number, thread: number, at: number): Promise<void> {
      await redis.set(keyOf('stopped', repositoryId, thread), at, 'EX', REMEMBER_SECONDS);
    },

    async stoppedSince(job: RepairJob, since: number): Promise<boolean> {
      const times = await Promise.all(
        threadsOf(job).map((thread) => redis.get(keyOf('stopped', job.repositoryId, thread))),
      );
      return times.some((time) => Number(time) > since);
    },
  };
}
