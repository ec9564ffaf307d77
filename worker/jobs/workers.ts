import { setTimeout as sleep } from 'node:timers/promises';
import { DelayedError, type Job, type Processor, UnrecoverableError, Worker } from 'bullmq';
import { Cancellation, messageOf, UsageError } from '../../src/domain/errors.ts';
import { caseIdOf, parseStored, type RepairJob, type RepositoryRef, repairJobSchema } from '../../src/domain/job.ts';
import { isRefusal, rateLimitMs } from '../../src/github/errors.ts';
import { PREFIX } from '../../src/queue/connection.ts';
import { migrateState } from '../../src/queue/migration.ts';
import { MAX_ATTEMPTS, type Queues } from '../../src/queue/queues.ts';
import { isReadinessJob } from '../../src/queue/readiness.ts';
import { deliverySchema } from '../../src/webhooks/trigger.ts';
import type { Attempt, WorkerContext } from './context.ts';
import { closeAbandonedRun, startHousekeeping } from './housekeeping.ts';
import { takeDelivery } from './intake/take-delivery.ts';
import { recordTry } from './life.ts';
import { runReadinessJob } from './readiness-job.ts';
import { runRepairJob } from './repair-job.ts';
import { forRepository } from './repository-cache.ts';

export interface Workers {
  /** Takes no more jobs, lets those under way finish for a while, and hands the rest back to the queue. */
  drain(): Promise<void>;
}

/** Returns how many milliseconds to put the job off for, or nothing when it is done. */
type Work = (data: unknown, attempt: Attempt) => Promise<number | undefined>;

const INTAKE_CONCURRENCY = 10;
const TRIAGE_CONCURRENCY = 2;
const CANCEL_POLL_MS = 500;
const TURN_POLL_MS = 1000;
/** How often a job's worker may die before the job is taken to be what kills it. */
const MAX_STALLS = 10;
const HAND_BACK_MS = 10_000;

/** From 1 s up to an hour: about 18 minutes over a run's eight attempts. */
function backoffMs(attemptsMade: number): number {
  return 1000 * Math.min(3 ** (attemptsMade - 1), 3600);
}

/** Gives a job of release 0.1.0 its repository's id. A worker of that release may have been writing until now. */
async function identified<Ref extends RepositoryRef>({ app, state }: WorkerContext, job: Ref): Promise<Ref> {
  if (job.repositoryId || !job.repository) return job;
  await migrateState(state, app.findRepository);
  return { ...job, repositoryId: (await app.findRepository(job.repository))?.repositoryId ?? 0 };
}

/** No job may look for a record before it has been moved. After a fault, the next job tries again. */
function migrateOnce({ app, state, log }: WorkerContext): () => Promise<void> {
  let migration: Promise<void> | undefined;
  function migrated(): Promise<void> {
    migration ??= migrateState(state, app.findRepository).catch((error: unknown) => {
      migration = undefined;
      throw error;
    });
    return migration;
  }
  migrated().catch((err: unknown) => log.warn({ err }, "Could not migrate an earlier release's records yet"));
  return migrated;
}

/** Runs of one case go one after another, as they share a branch and a comment. */
async function hasTurn({ state }: WorkerContext, job: RepairJob): Promise<boolean> {
  const caseId = caseIdOf(job.subject);
  const [first] = (await state.runs.list(job.installationId, job.repositoryId)).filter((run) => run.caseId === caseId);
  return !first || first.runId === job.runId;
}

function repairWork(context: WorkerContext): Work {
  return async (data, attempt) => {
    if (isReadinessJob(data)) return runReadinessJob(context, data, attempt);
    const queued = await identified(context, parseStored(repairJobSchema, data));
    // A worker died between closing the run and completing its job. The comment may be a later run's by now.
    if (!(await context.state.runs.job(queued.runId))) return undefined;
    if (!(await hasTurn(context, queued))) return TURN_POLL_MS;
    const job = { ...queued, repository: (await context.app.currentName(queued)) ?? queued.repository };
    const log = context.log.child({ runId: job.runId, repository: job.repository });
    const stopped = new AbortController();
    async function notice(): Promise<void> {
      const reason = await context.state.runs.cancellation(job.runId).catch(() => null);
      if (reason) stopped.abort(new Cancellation(reason));
    }
    await notice();
    const watch = setInterval(notice, CANCEL_POLL_MS);
    log.info('Run started');
    const signal = AbortSignal.any([stopped.signal, attempt.signal]);
    const work = (): Promise<void> =>
      runRepairJob({ ...forRepository(context, job), log }, job, { ...attempt, signal });
    await recordTry(context, job, { signal }, work).finally(() => clearInterval(watch));
    return undefined;
  };
}

function intakeWork(context: WorkerContext): Work {
  return async (data) => {
    const delivery = await identified(context, parseStored(deliverySchema, data));
    const log = context.log.child({ delivery: delivery.id, repository: delivery.repository });
    await takeDelivery({ ...forRepository(context, delivery), log }, delivery);
    return undefined;
  };
}

/** A rate limit or a shutdown puts the job off without using up one of its attempts. */
function processorOf(work: Work): Processor {
  // BullMQ only gives a signal to a function that declares three parameters.
  return async (job: Job, token: string | undefined, given: AbortSignal | undefined) => {
    const signal = given ?? new AbortController().signal;
    const lastTry = job.attemptsMade + 1 >= MAX_ATTEMPTS;
    const pause = await work(job.data, { signal, lastTry }).catch((error: unknown) => {
      const wait = signal.aborted ? 0 : rateLimitMs(error);
      if (wait !== null) return wait;
      throw error instanceof UsageError || isRefusal(error) ? new UnrecoverableError(messageOf(error)) : error;
    });
    if (pause === undefined) return;
    await job.moveToDelayed(Date.now() + pause, token);
    throw new DelayedError();
  };
}

function startWorker(context: WorkerContext, queue: keyof Queues, concurrency: number, work: Work): Worker {
  const { state, settings, metrics, log } = context;
  const worker = new Worker(queue, processorOf(work), {
    connection: state.redis,
    prefix: PREFIX,
    concurrency,
    lockDuration: settings.lockSeconds * 1000,
    stalledInterval: settings.lockSeconds * 500,
    maxStalledCount: MAX_STALLS,
    settings: { backoffStrategy: backoffMs },
  });
  worker.on('error', (err) => log.debug({ err, queue }, 'The queue met a fault'));
  // Another worker is about to take these jobs, and two must not write one trace.
  worker.on('lockRenewalFailed', (ids) => ids.map((id) => worker.cancelJob(id, 'The job lost its lock')));
  worker.on('failed', (job, err) => {
    metrics.jobErrors.inc({ queue });
    log.warn({ err, queue, [queue === 'repair' ? 'runId' : 'job']: job?.id }, 'A job failed');
    if (queue !== 'repair' || !job?.id) return;
    closeAbandonedRun(context, job.id).catch((err: unknown) =>
      log.warn({ err, runId: job.id }, 'Could not close a run'),
    );
  });
  return worker;
}

export function startWorkers(context: WorkerContext): Workers {
  const migrated = migrateOnce(context);
  const start = (queue: keyof Queues, concurrency: number, work: Work): Worker =>
    startWorker(context, queue, concurrency, (data, attempt) => migrated().then(() => work(data, attempt)));
  const workers = [
    start('intake', INTAKE_CONCURRENCY, intakeWork(context)),
    start('triage', TRIAGE_CONCURRENCY, intakeWork(context)),
    start('repair', context.settings.concurrency, repairWork(context)),
  ];
  const stopHousekeeping = startHousekeeping(context);

  return {
    async drain(): Promise<void> {
      stopHousekeeping();
      const closed = Promise.all(workers.map((worker) => worker.close()));
      const closedWithin = (ms: number): Promise<unknown> => Promise.race([closed, sleep(ms, null, { ref: false })]);
      if (await closedWithin(context.settings.drainSeconds * 1000)) return;
      for (const worker of workers) worker.cancelAllJobs('The worker is stopping');
      // A job that outlasts this too is taken over when its lock runs out.
      await closedWithin(HAND_BACK_MS);
    },
  };
}
