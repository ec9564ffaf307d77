import { lastEvent } from '../../src/domain/events.ts';
import { type Attempt, agentAttemptsOf } from '../../src/runs/attempts.ts';
import { candidatesOf } from '../../src/runs/candidates.ts';
import { usageOf } from '../../src/runs/trace.ts';
import { runAttempt, type Start } from './attempt.ts';
import { correctedStart, rerunStart } from './branch.ts';
import { precedentFor } from './diagnosis/precedent.ts';
import { exhaustedLimit } from './models/ask.ts';
import type { Models } from './models/model.ts';
import { openingMessages } from './opening.ts';
import type { AgentRun } from './run.ts';

/** An attempt that may be followed by another gets this share of the remaining model calls, or this many. */
const TURN_SHARE = 0.6;
const FEWEST_TURNS = 20;

async function freshStart(run: AgentRun, models: Models, afterFailure: boolean): Promise<Start> {
  const setting = models.main.interactive ? 'never' : run.config.agent.research;
  const research = setting === 'always' || (setting === 'auto' && afterFailure);
  const precedent = afterFailure ? undefined : await precedentFor(run.services.store, run.trace);
  const messages = await openingMessages(run, { research, withEvidence: !afterFailure, precedent });
  return { mode: research ? 'research' : 'plain', messages };
}

function isSettled(run: AgentRun, models: Models, finished: readonly Attempt[]): boolean {
  const ending = finished.at(-1)?.finished?.ending;
  if (ending === undefined) return false;
  if (models.main.interactive || finished.length >= run.limits.attempts || exhaustedLimit(run) !== null) return true;
  if (['answered', 'needs_info', 'not_reproduced', 'environment'].includes(ending)) return true;
  return (
    candidatesOf(run.trace.events).length > 0 && (run.config.agent.choose === 'first' || run.task.rerun !== undefined)
  );
}

/** The first attempt is the plain loop, the second a corrected branch of it, and later ones start afresh and go deep. */
async function nextStart(run: AgentRun, models: Models, finished: readonly Attempt[]): Promise<Start> {
  const { rerun } = run.task;
  const failed = finished.length > 0 && candidatesOf(run.trace.events).length === 0;
  const corrected = failed && finished.length === 1 ? await correctedStart(run, models.main) : null;
  if (corrected) return corrected;
  return rerun ? rerunStart(run, models.main, rerun) : freshStart(run, models, failed);
}

function turnsFor(run: AgentRun, finished: readonly Attempt[]): number {
  const { events } = run.trace;
  const spentEarlier = usageOf(events.slice(0, events.findLastIndex(({ type }) => type === 'attempt.finished') + 1));
  const remaining = run.limits.steps - spentEarlier.modelCalls;
  return finished.length + 1 >= run.limits.attempts
    ? remaining
    : Math.max(Math.ceil(remaining * TURN_SHARE), FEWEST_TURNS);
}

/** Makes attempts until the run is settled. Every choice is read off the trace, so a resumed run goes on alike. */
export async function runAttempts(run: AgentRun, models: Models): Promise<void> {
  for (;;) {
    const attempts = agentAttemptsOf(run.trace.events);
    const finished = attempts.filter((attempt) => attempt.finished);
    const last = attempts.at(-1);
    const interrupted = last && !last.finished && lastEvent(last.events, 'checkpoint.saved') ? last : undefined;
    if (!interrupted && isSettled(run, models, finished)) return;
    const start = interrupted ?? (await nextStart(run, models, finished));
    await run.trace.append({ type: 'stage.started', stage: 'agent' });
    await runAttempt(run, models, start, turnsFor(run, finished));
  }
}
