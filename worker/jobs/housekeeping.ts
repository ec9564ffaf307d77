import { readdir, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { redeliverMissed } from '../../src/github/deliveries.ts';
import { DAY_SECONDS, keyOf } from '../../src/queue/connection.ts';
import { isServerUp } from '../../src/queue/heartbeat.ts';
import { runStartTime } from '../../src/runs/run-id.ts';
import { clonesFolder } from './clone.ts';
import type { WorkerContext } from './context.ts';
import { cancelled, failed } from './ending.ts';
import { asSoleCloser, finishRun } from './finish.ts';
import { recordLateEndings } from './life.ts';

const MINUTE_MS = 60_000;
/** A delivery may be listed some time after it failed, so each scan reaches back into the last. */
const SCAN_OVERLAP_MS = 60 * MINUTE_MS;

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

export async function recoverDeliveries({ app, state: { redis }, log }: WorkerContext): Promise<void> {
  // One worker scans for all, and only while a server is there to take what is sent again.
  if (!(await isServerUp(redis)) || !(await redis.set(keyOf('scanning-deliveries'), 1, 'PX', MINUTE_MS, 'NX'))) return;
  const started = Date.now();
  const count = await redeliverMissed(app, Number(await redis.get(keyOf('deliveries-scanned'))) - SCAN_OVERLAP_MS);
  await redis.set(keyOf('deliveries-scanned'), started);
  if (count > 0) log.info({ count }, 'Asked GitHub to send missed deliveries again');
}

export async function expireOldData({ services, settings }: WorkerContext, now = Date.now()): Promise<void> {
  const oldest = now - settings.keepDays * DAY_SECONDS * 1000;
  for (const runId of await services.store.list()) {
    if (runStartTime(runId).getTime() < oldest) await services.store.remove(runId);
  }
  const clones = clonesFolder(services.cacheFolder);
  for (const name of await readdir(clones).catch(() => [])) {
    const clone = path.join(clones, name);
    // One that is not named by an id could not be found when its repository is removed.
    if (!/^\d{1,16}\.git$/.test(name) || (await stat(clone)).mtimeMs < oldest)
      await rm(clone, { recursive: true, force: true });
  }
}

async function removeOrphans({ services, log }: WorkerContext): Promise<void> {
  const count = await services.driver.removeOrphans();
  if (count > 0) log.info({ count }, 'Removed orphaned sandboxes');
}

const CHORES: [chore: (context: WorkerContext) => Promise<void>, minutes: number][] = [
  [closeAbandonedRuns, 1],
  [recordLateEndings, 1],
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
