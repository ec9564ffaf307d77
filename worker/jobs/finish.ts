import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { lastEvent } from '../../src/domain/events.ts';
import { caseIdOf, type RepairJob } from '../../src/domain/job.ts';
import type { Usage } from '../../src/domain/usage.ts';
import { withLock } from '../../src/queue/lock.ts';
import { decideOnce, recall } from '../../src/queue/memo.ts';
import { runStartTime } from '../../src/runs/run-id.ts';
import { spentIn } from '../../src/runs/trace.ts';
import { paragraphs } from '../report/parts.ts';
import type { Status, WorkerContext } from './context.ts';
import { type Ending, endingSchema, keptPatch } from './ending.ts';
import { recordEnding } from './life.ts';
import { openStatus } from './status.ts';

/** Remembers where the run's check run is, so that any worker can complete it. */
export async function startCheckRun(
  context: WorkerContext,
  job: RepairJob,
  status: Status,
  commit: string,
): Promise<void> {
  status.attachCheckRun(await decideOnce(context.state.redis, `${job.runId}:check-run`, z.string(), () => commit));
}

async function remember({ state }: WorkerContext, job: RepairJob, ending: Ending, spent: Usage): Promise<void> {
  const caseId = caseIdOf(job.subject);
  await state.spending.settle(job, spent.dollars);
  if (spent.modelCalls === 0 || ['fixed', 'answered', 'cancelled'].includes(ending.kind)) return;
  const earlier = (await state.cases.get(job.repositoryId, caseId))?.fruitless ?? [];
  await state.cases.update(job.repositoryId, caseId, { fruitless: [...new Set([...earlier, job.runId])] });
}

/** Whether all that is left of a run is to tell GitHub how it ended. */
export async function hasEnded({ state }: WorkerContext, runId: string): Promise<boolean> {
  return (await recall(state.redis, `${runId}:ending`, endingSchema)) !== undefined;
}

/**
 * Closes a run, from its own job or from outside when that job is gone. The first ending to be decided stands, and
 * the run stays open until GitHub has been told, so a fault here is made good by a retry or by housekeeping.
 */
export async function finishRun(
  context: WorkerContext,
  job: RepairJob,
  decide: () => Ending | Promise<Ending>,
  status: Status = openStatus(context, context.app.repository(job), job),
): Promise<void> {
  const { state, services, metrics, log } = context;
  const ending = await decideOnce(state.redis, `${job.runId}:ending`, endingSchema, decide);
  // A store that cannot be read must not keep the run from being closed.
  const events = (await services.store.read(job.runId).catch(() => null)) ?? [];
  const spent = spentIn(events);
  await remember(context, job, ending, spent);

  const checked = await recall(state.redis, `${job.runId}:check-run`, z.string());
  if (checked) status.attachCheckRun(checked);
  const patch = ending.kind === 'error' && lastEvent(events, 'run.finished')?.result.patch;
  const text = paragraphs(ending.text, patch && keptPatch(job.runId, patch, context.settings.publicUrl));
  await recordEnding(context, job, { ...ending, text });
  if (ending.kind !== 'ignored') await status.finish({ ...ending, text }, events);

  await state.runs.remove(job);
  metrics.runs.inc({ ending: ending.kind });
  if (!job.releasedBy) metrics.dollars.inc(spent.dollars);
  metrics.runSeconds.observe((Date.now() - runStartTime(job.runId).getTime()) / 1000);
  log.info({ ending: ending.kind, headline: ending.headline, dollars: spent.dollars }, 'Run finished');
}

/** A run without a job has no worker of its own, and any number may set out to close it. */
export function asSoleCloser({ state }: WorkerContext, runId: string, close: () => Promise<void>): Promise<void> {
  return withLock(state.redis, { name: `close:${runId}`, owner: randomUUID() }, close);
}
