import { tightenLimits } from '../../src/domain/config.ts';
import { lastEvent, TRACE_VERSION } from '../../src/domain/events.ts';
import type { RepairResult } from '../../src/domain/result.ts';
import { candidatesOf } from '../../src/runs/candidates.ts';
import { runAttempts } from '../agent/attempts.ts';
import { resultOf } from '../report/result.ts';
import type { Ending } from '../report/run.ts';
import { startDeadline } from './deadline.ts';
import { endingAfterReproduction, endingBeforeSetup, endingOfAttempts, endingOfError, NO_MODEL } from './endings.ts';
import { withProofs } from './prove-tree.ts';
import type { Investigation, RepairRequest, Run } from './run.ts';
import type { Services } from './services.ts';
import { investigateWithSetUpAgent } from './set-up-agent.ts';
import { tryEarlierFix } from './try-earlier-fix.ts';
import { tryFixers } from './try-fixers.ts';

async function findFix(investigation: Investigation): Promise<Ending> {
  const { models } = investigation.services;
  if (!(await tryEarlierFix(investigation)) && !(await tryFixers(investigation))) {
    if (!models) return NO_MODEL;
    await withProofs(investigation, (run) => runAttempts(run, models));
  }
  return endingOfAttempts(investigation);
}

/** The pipeline, cheapest step first. Each stage leaves its findings in the trace. */
async function work(run: Run): Promise<Ending> {
  const notOurs = endingBeforeSetup(run);
  if (notOurs) return notOurs;
  const investigation = await investigateWithSetUpAgent(run);
  try {
    const ending = endingAfterReproduction(investigation) ?? (await findFix(investigation));
    await investigation.conclude(candidatesOf(run.trace.events).length > 0);
    return ending;
  } finally {
    await investigation.close();
  }
}

/** Takes a task to its result. Calling it again with the same trace resumes the run, or returns its result again. */
export async function repair(request: RepairRequest, services: Services): Promise<RepairResult> {
  const { task, trace } = request;
  const finished = lastEvent(trace.events, 'run.finished');
  if (finished) return finished.result;
  const limits = tightenLimits(services.limits, request.config.limits);
  const deadline = startDeadline(limits.minutes, request.signal);
  const run: Run = { ...request, services, limits, signal: deadline.signal };
  if (trace.events.length === 0) {
    const model = services.models?.main.name ?? null;
    await trace.append({ type: 'run.started', version: TRACE_VERSION, task, model, limits });
  }
  const ending = await work(run)
    .catch((error: unknown) => endingOfError(run, error))
    .finally(deadline.clear);
  const result = await resultOf(run, ending);
  await trace.append({ type: 'run.finished', result });
  return result;
}
