import { Cancellation, UsageError } from '../../src/domain/errors.ts';
import { lastEvent } from '../../src/domain/events.ts';
import { caseIdOf, type RepairJob } from '../../src/domain/job.ts';
import { codeSpan } from '../../src/domain/markdown.ts';
import type { RepairResult } from '../../src/domain/result.ts';
import type { Task } from '../../src/domain/task.ts';
import { isRefusal } from '../../src/github/errors.ts';
import { decideOnce } from '../../src/queue/memo.ts';
import { openTrace, type Trace } from '../../src/runs/trace.ts';
import { ModelError } from '../agent/models/model.ts';
import { paragraphs } from '../report/parts.ts';
import { assign } from './assign.ts';
import { assignmentSchema } from './assignment.ts';
import { openClone } from './clone.ts';
import type { Attempt, Run, WorkerContext } from './context.ts';
import { cancelled, type Ending, endingSchema, failed, quotedError } from './ending.ts';
import { finishRun, startCheckRun } from './finish.ts';
import { pipelineInput } from './pipeline-input.ts';
import { overDailyCap } from './preflight.ts';
import { publish } from './publish.ts';
import { answer } from './pulls/respond.ts';
import { retireIfFixedElsewhere } from './pulls/retire.ts';
import { openStatus } from './status.ts';
import { explainUnfixed } from './unfixed.ts';
import { verifyPull } from './verify-job.ts';

const LEAST_USEFUL_DOLLARS = 0.01;

/** Null when the day's caps leave nothing to spend. */
async function repairWithinCaps(run: Run, task: Task, trace: Trace): Promise<RepairResult | null> {
  const { job, services, config, lastTry } = run;
  const wanted = Math.min(services.limits.dollars, config.limits.dollars ?? Infinity);
  const dollars = services.models ? await run.state.spending.reserve(job, wanted, run.settings.dailyCaps) : wanted;
  if (dollars < Math.min(wanted, LEAST_USEFUL_DOLLARS)) return null;
  run.status.progress(trace.events);
  await run.status.flush();
  const input = { ...(await pipelineInput(run, task)), trace, lastTry };
  return run.pipeline.repair(input, { ...services, limits: { ...services.limits, dollars } });
}

async function repairAndPublish(run: Run): Promise<Ending> {
  const { job, state, status } = run;
  const decided = assignmentSchema.or(endingSchema);
  const assignment = await decideOnce(state.redis, `${job.runId}:assignment`, decided, () => assign(run));
  if (!('task' in assignment)) return assignment;

  // A retry may be on another machine, which has none of the commits yet.
  for (const commit of new Set([assignment.task.commit, assignment.start])) await run.clone.fetch(commit);
  await run.clone.fetchLfs(assignment.task.commit, run.config.setup.lfs);
  if (!run.config.dryRun) await startCheckRun(run, job, status, assignment.shownOn);
  const trace: Trace = await openTrace(run.services.store, job.runId, () => status.progress(trace.events));
  const result =
    lastEvent(trace.events, 'run.finished')?.result ?? (await repairWithinCaps(run, assignment.task, trace));
  if (!result) return overDailyCap(run);

  await state.cases.update(job.repositoryId, run.caseId, { lastRunId: job.runId });
  if (result.outcome === 'answered') return answer(run, assignment, result);
  if (result.outcome === 'fixed') return publish(run, assignment, result);
  const retired = await retireIfFixedElsewhere(run, assignment, result);
  if (retired) return retired;
  const ending = await explainUnfixed(run, result);
  const stale =
    assignment.update && `**This pull request could not be brought up to date with ${codeSpan(assignment.base)}.**`;
  return { ...ending, text: paragraphs(stale, ending.text) };
}

/** Retrying cannot help with these, so they end the run with their message. */
function isLasting(error: unknown): boolean {
  return (
    error instanceof UsageError || isRefusal(error) || (error instanceof ModelError && error.fault !== 'unavailable')
  );
}

/** Every step can be repeated: a job that throws is retried, and takes up where it stopped. */
export async function runRepairJob(context: WorkerContext, job: RepairJob, attempt: Attempt): Promise<void> {
  const { signal } = attempt;
  const { services, settings } = context;
  const github = context.app.repository(job);
  const status = openStatus(context, github, job);

  async function work(): Promise<Ending> {
    signal.throwIfAborted();
    const clone = await openClone(github, { cacheFolder: services.cacheFolder, gitEnv: settings.gitEnv, signal });
    const own = await clone.config();
    const config = { ...own, dryRun: own.dryRun || settings.dryRun };
    const run: Run = { ...context, ...attempt, job, caseId: caseIdOf(job.subject), github, clone, config, status };
    return job.subject.kind === 'verify' ? verifyPull(run, job.subject) : repairAndPublish(run);
  }

  async function endingFor(error: unknown): Promise<Ending> {
    if (signal.reason instanceof Cancellation) return cancelled(signal.reason.message);
    if (!signal.aborted && isLasting(error)) return failed(error);
    await status.quiet();
    const events = await services.store.read(job.runId).catch(() => null);
    if (events && !signal.aborted) {
      status.progress(events, paragraphs('The run met a fault, and will resume by itself.', quotedError(error)));
      await status.flush();
    }
    throw error;
  }

  await finishRun(context, job, () => work().catch(endingFor), status);
}
