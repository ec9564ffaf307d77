import { attemptsOf } from '../../src/runs/attempts.ts';
import { CARRIED_OVER, earlierWriteUp } from '../report/earlier-fix.ts';
import { proveTree } from './prove-tree.ts';
import type { Investigation } from './run.ts';

const NO_WRITE_UP = { title: '', symptom: '', component: '', bugKind: '', chain: [], fix: '' };

/** Proves an earlier run's fix on this commit, which costs no tokens, and says whether it still holds. */
export async function tryEarlierFix(run: Investigation): Promise<boolean> {
  const { trace, task, repository } = run;
  const patch = task.earlierFix?.patch;
  if (!patch || attemptsOf(trace.events).some(({ started }) => started.mode !== 'fixer')) return false;
  const applied = await repository.applyPatch(task.commit, patch);
  if (!('tree' in applied)) return false;
  await trace.append({ type: 'attempt.started', mode: 'fixer' });
  const { verdict, reasons } = await proveTree(run, applied.tree);
  if (verdict === 'refused') {
    await trace.append({ type: 'attempt.finished', ending: 'gave_up', reason: `The earlier fix: ${reasons[0]}` });
    return false;
  }
  const rootCause = (await earlierWriteUp(run.services.store, task)) ?? NO_WRITE_UP;
  await trace.append({ type: 'cause.explained', rootCause, tree: applied.tree });
  await trace.append({ type: 'attempt.finished', ending: 'proven', reason: CARRIED_OVER });
  return true;
}
