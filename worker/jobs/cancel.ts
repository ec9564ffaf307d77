import type { RepairJob } from '../../src/domain/job.ts';
import type { OpenRun } from '../../src/queue/open-runs.ts';
import type { WorkerContext } from './context.ts';
import { cancelled, ignored } from './ending.ts';
import { asSoleCloser, finishRun } from './finish.ts';

/** A run under way is left to its worker, which notices within a moment. A queued one is dropped and closed here. */
export async function cancelRun(
  context: WorkerContext,
  { runId }: Pick<OpenRun, 'runId'>,
  reason: string,
): Promise<void> {
  const { runs, queues } = context.state;
  await runs.cancel(runId, reason);
  await asSoleCloser(context, runId, async () => {
    const job = await runs.job(runId);
    const begun = Boolean((await queues.repair.getJob(runId))?.attemptsStarted);
    if (!job || (await queues.repair.remove(runId)) === 0) return;
    const log = context.log.child({ runId });
    await finishRun({ ...context, log }, job, () => (begun || job.request ? cancelled(reason) : ignored(reason)));
  });
}

export async function cancelRuns(context: WorkerContext, runs: readonly OpenRun[], reason: string): Promise<void> {
  // All are marked first, so that none starts while an earlier one is being closed.
  for (const run of runs) await context.state.runs.cancel(run.runId, reason);
  for (const run of runs) await cancelRun(context, run, reason);
}

export async function openRunsWhere(
  { state }: WorkerContext,
  { installationId, repositoryId }: Pick<RepairJob, 'installationId' | 'repositoryId'>,
  matches: (job: RepairJob) => boolean,
): Promise<OpenRun[]> {
  const found: OpenRun[] = [];
  for (const run of await state.runs.list(installationId, repositoryId)) {
    const job = await state.runs.job(run.runId);
    if (job && matches(job)) found.push(run);
  }
  return found;
}
