import { tightenLimits } from '../../src/domain/config.ts';
import { lastEvent, TRACE_VERSION } from '../../src/domain/events.ts';
import type { RepairResult } from '../../src/domain/result.ts';
import { runAttempts } from '../agent/attempts.ts';
import { resultOf } from '../report/result.ts';
import { startDeadline } from './deadline.ts';
import {
  type Ending,
  endingAfterReproduction,
  endingBeforeSetup,
  endingOfAttempts,
  endingOfError,
  NO_MODEL,
} from './endings.ts';
import { investigate, setUp } from './investigate.ts';
import type { RepairRequest, Run } from './run.ts';
import type { Services } from './services.ts';
import { tryEarlierFix } from './try-earlier-fix.ts';
import { tryFixers } from './try-fixers.ts';

/** The pipeline, cheapest step first. Each stage leaves its findings in the trace. */
async function work(run: Run): Promise<Ending> {
  const notOurs = endingBeforeSetup(run);
  if (notOurs) return notOurs;
  const environment = await setUp(run);
  try {
    const investigation = await investigate(run, environment);
    const nothingToFix = endingAfterReproduction(investigation);
    if (nothingToFix) return nothingToFix;
    if (!(await tryEarlierFix(investigation)) && !(await tryFixers(investigation))) {
      if (!run.services.models) return NO_MODEL;
      await runAttempts(investigation, run.services.models);
    }
    return endingOfAttempts(investigation);
  } finally {
    await environment.dispose();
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
