import { oneLine } from '../../src/domain/text.ts';
import { agentAttemptsOf } from '../../src/runs/attempts.ts';
import { commandTimeoutMs } from '../agent/run.ts';
import { fixerPatches } from '../replay/reproduce/fixers.ts';
import { proveTree } from './prove-tree.ts';
import type { Investigation } from './run.ts';

/** Tries the project's own fixers, which cost no tokens, and says whether one's patch passed the proof. */
export async function tryFixers(run: Investigation): Promise<boolean> {
  const { trace, task, reproduction } = run;
  const agentHasBegun = agentAttemptsOf(trace.events).length > 0;
  if (task.issue !== undefined || task.rerun || agentHasBegun || reproduction.outcome !== 'reproduced') return false;
  for await (const { command, tree } of fixerPatches(run.environment, reproduction, commandTimeoutMs(run))) {
    await trace.append({ type: 'stage.started', stage: 'fixers' });
    await trace.append({ type: 'attempt.started', mode: 'fixer' });
    const { verdict, reasons } = await proveTree(run, tree);
    if (verdict === 'refused') {
      await trace.append({ type: 'attempt.finished', ending: 'gave_up', reason: `${command}: ${reasons[0]}` });
      continue;
    }
    const rootCause = {
      title: oneLine(`Apply "${command}" to fix the ${reproduction.kind} failure`, 100),
      symptom: reproduction.summary,
      component: '',
      bugKind: '',
      chain: [],
      fix: `The project's own \`${command}\` made this change. No model was used.`,
    };
    await trace.append({ type: 'cause.explained', rootCause, tree });
    await trace.append({ type: 'attempt.finished', ending: 'proven', reason: command });
    return true;
  }
  return false;
}
