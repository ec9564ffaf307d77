import { ChannelUnavailableError } from '../../sandbox/errors.ts';
import { Cancellation } from '../../src/domain/errors.ts';
import { agentAttemptsOf } from '../../src/runs/attempts.ts';
import { ModelError } from '../agent/models/model.ts';
import { SetupFailure } from '../replay/environment/workspace.ts';
import type { Ending } from '../report/run.ts';
import { OutOfTime } from './deadline.ts';
import type { Investigation, Run } from './run.ts';

export const NO_MODEL: Ending = {
  outcome: 'not_fixed',
  reason: 'No model is configured, so no patch was attempted.',
  advice: 'Set `OPENAI_API_KEY`, or `OPENAI_BASE_URL` for another provider, to have one attempted.',
};

/** Only the CI runner's own word ends a run untried. What merely reads like a fault of the network is replayed. */
export function endingBeforeSetup({ task }: Run): Ending | null {
  if (!task.triage?.runnerFault || task.requested || task.ciRun?.timedOut) return null;
  return { outcome: 'infrastructure', reason: task.triage.reason, output: task.triage.excerpt };
}

/** A bug report goes on whatever the check says, since no existing test need show the bug. */
export function endingAfterReproduction({ task, reproduction, services }: Investigation): Ending | null {
  const { outcome, summary: reason, evidence: output } = reproduction;
  if (outcome === 'setup_failed') return { outcome, reason, output };
  if (task.issue !== undefined) return null;
  if (outcome === 'not_reproduced') {
    return { outcome: task.triage?.kind === 'infrastructure' ? 'infrastructure' : outcome, reason };
  }
  if (outcome === 'flaky' && !(task.requested && services.models)) return { outcome, reason };
  return null;
}

export function endingOfAttempts({ trace, reproduction, task }: Investigation): Ending {
  const finished = agentAttemptsOf(trace.events).at(-1)?.finished;
  const reason = finished?.reason ?? 'No attempt was made.';
  if (finished?.ending === 'needs_info' || finished?.ending === 'answered') return { outcome: finished.ending, reason };
  if (finished?.ending === 'environment') {
    const advice = 'If that is so, give what is missing under `setup` in `.github/agent-fix.yml`, and run it again.';
    return { outcome: 'not_fixed', reason: `The agent holds the sandbox to blame: ${reason}`, advice };
  }
  if (finished?.ending === 'not_reproduced' && task.issue !== undefined) return { outcome: 'not_reproduced', reason };
  if (reproduction.outcome === 'flaky' && task.issue === undefined) {
    return { outcome: 'flaky', reason: `${reproduction.summary} ${reason}` };
  }
  return { outcome: 'not_fixed', reason: finished?.ending === 'gave_up' ? `The agent gave up: ${reason}` : reason };
}

/** Turns the errors that are endings into values. The rest are faults, and go to the queue for another try. */
export function endingOfError({ signal, lastTry }: Run, error: unknown): Ending {
  const waitedOnModel = signal.reason instanceof OutOfTime && error instanceof ModelError;
  const cause: unknown = signal.aborted && !waitedOnModel ? signal.reason : error;
  if (cause instanceof Cancellation) return { outcome: 'cancelled', reason: cause.message };
  if (cause instanceof OutOfTime) return { outcome: 'not_fixed', reason: cause.message };
  if (cause instanceof SetupFailure) {
    return { outcome: 'setup_failed', reason: cause.message, output: `$ ${cause.command}\n${cause.output}` };
  }
  if (cause instanceof ChannelUnavailableError && lastTry) return { outcome: 'setup_failed', reason: cause.message };
  if (cause instanceof ModelError && (cause.fault !== 'unavailable' || lastTry)) {
    return {
      outcome: 'infrastructure',
      reason: cause.message,
      advice: "Run it again once the model's server accepts requests.",
    };
  }
  throw cause;
}
