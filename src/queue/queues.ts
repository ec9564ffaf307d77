import { type DefaultJobOptions, Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import type { RepairJob } from '../domain/job.ts';
import type { ReadinessJob } from '../domain/readiness.ts';
import type { Delivery } from '../webhooks/trigger.ts';
import { PREFIX, REMEMBER_SECONDS } from './connection.ts';

/** Three queues, so that `stop` never waits behind a log download, nor a download behind a repair. */
export interface Queues {
  intake: Queue<Delivery>;
  triage: Queue<Delivery>;
  repair: Queue<RepairJob | ReadinessJob>;
}

export interface QueueCounts {
  waiting: number;
  active: number;
  delayed: number;
  failed: number;
}

export const MAX_ATTEMPTS = 8;
/** About a day. A run that gives up says so in its comment, but nobody would hear of a delivery that did. */
const DELIVERY_ATTEMPTS = 32;
/** Lower numbers go first, so every person's request precedes every automatic job. */
const AUTOMATIC_PRIORITY = 1_000_000;

const JOB_OPTIONS: DefaultJobOptions = {
  attempts: MAX_ATTEMPTS,
  backoff: { type: 'custom' },
  // A kept job is what makes its redelivery a no-op.
  removeOnComplete: { age: REMEMBER_SECONDS },
  removeOnFail: { age: REMEMBER_SECONDS },
  stackTraceLimit: 1,
};

export function openQueues(connection: Redis): Queues {
  function open<Data>(name: string): Queue<Data> {
    const queue = new Queue<Data>(name, { connection, prefix: PREFIX, defaultJobOptions: JOB_OPTIONS });
    // The shared connection reports its own errors.
    return queue.on('error', () => undefined);
  }
  return { intake: open('intake'), triage: open('triage'), repair: open('repair') };
}

export async function enqueueDelivery(queues: Queues, delivery: Delivery): Promise<void> {
  const { kind } = delivery.trigger;
  const queue = kind === 'red-run' || kind === 'red-check' ? queues.triage : queues.intake;
  await queue.add(kind, delivery, {
    jobId: `delivery-${encodeURIComponent(delivery.id)}`,
    attempts: DELIVERY_ATTEMPTS,
  });
}

/** A job queues behind its installation's `backlog`, so a quiet installation's first job overtakes a busy one's tenth. */
export async function enqueueRepair(queues: Queues, job: RepairJob, backlog: number): Promise<void> {
  const priority = (job.request ? 1 : AUTOMATIC_PRIORITY) + Math.min(backlog, AUTOMATIC_PRIORITY - 2);
  await queues.repair.add(job.subject.kind, job, { jobId: job.runId, priority });
}

export async function countJobs(queue: Queue): Promise<QueueCounts> {
  const counts = await queue.getJobCounts('waiting', 'prioritized', 'active', 'delayed', 'failed');
  const { waiting = 0, prioritized = 0, active = 0, delayed = 0, failed = 0 } = counts;
  return { waiting: waiting + prioritized, active, delayed, failed };
}

export async function countAllJobs(queues: Queues): Promise<QueueCounts> {
  const each = await Promise.all(Object.values(queues).map(countJobs));
  const sum = (state: keyof QueueCounts): number => each.reduce((total, counts) => total + counts[state], 0);
  return { waiting: sum('waiting'), active: sum('active'), delayed: sum('delayed'), failed: sum('failed') };
}
