import { DAY_SECONDS } from '../../src/queue/connection.ts';
import { runStartTime } from '../../src/runs/run-id.ts';
import type { WorkerContext } from './context.ts';
import { cancelled, failed } from './ending.ts';
import { asSoleCloser, finishRun } from './finish.ts';
import { recordLateEndings } from './life.ts';
import { recoverDeliveries } from './missed-deliveries.ts';
import { deleteRemovedRepositories, deleteUnusedCaches } from './repository-cache.ts';

const MINUTE_MS = 60_000;

/** Closes a run whose job has failed for good or is gone, so that no comment says "working" for ever. */
export async function closeAbandonedRun(context: WorkerContext, runId: string): Promise<void> {
  const { runs, queues } = context.state;
  await asSoleCloser(context, runId, async () => {
    const state = await queues.repair.getJobState(runId);
    const job = (state === 'failed' || state === 'unknown') && (await runs.job(runId));
    if (!job) return;
    const stopped = await runs.cancellation(runId);
    const fault = (await queues.repair.getJob(runId))?.failedReason ?? 'The job was removed from the queue.';
    const log = context.log.child({ runId });
    await finishRun({ ...context, log }, job, () => (stopped ? cancelled(stopped) : failed(fault)));
  });
}

export async function closeAbandonedRuns(context: WorkerContext, now = Date.now()): Promise<void> {
  // A run that was admitted a moment ago may not have its job yet.
  const settled = (await context.state.runs.listAll()).filter((run) => now - run.admittedAt > 2 * MINUTE_MS);
  for (const { runId } of settled) {
    await closeAbandonedRun(context, runId).catch((err: unknown) =>
      context.log.warn({ err, runId }, 'Could not close a run'),
    );
  }
}

export async function expireOldData(context: WorkerContext, now = Date.now()): Promise<void> {
  const { services, settings } = context;
  const oldest = now - settings.keepDays * DAY_SECONDS * 1000;
  for (const runId of await services.store.list()) {
    if (runStartTime(runId).getTime() < oldest) await services.store.remove(runId);
  }
  await deleteUnusedCaches(context, oldest);
}

async function removeOrphans({ services, log }: WorkerContext): Promise<void> {
  const count = await services.driver.removeOrphans();
  if (count > 0) log.info({ count }, 'Removed orphaned sandboxes');
}

const CHORES: [chore: (context: WorkerContext) => Promise<void>, minutes: number][] = [
  [closeAbandonedRuns, 1],
  [recordLateEndings, 1],
  [deleteRemovedRepositories, 1],
  [recoverDeliveries, 5],
  [removeOrphans, 10],
  [expireOldData, 60],
];

/** Does each chore now and then at its interval. Returns its `stop`. */
export function startHousekeeping(context: WorkerContext): () => void {
  const timers = CHORES.map(([chore, minutes]) => {
    let busy = false;
    async function run(): Promise<void> {
      if (busy) return;
      busy = true;
      await chore(context).catch((err: unknown) => context.log.warn({ err, chore: chore.name }, 'A chore failed'));
      busy = false;
    }
    void run();
    return setInterval(run, minutes * MINUTE_MS);
  });
  return () => timers.forEach(clearInterval);
}
