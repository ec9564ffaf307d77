import type { CiRun } from '../../../src/domain/ci-run.ts';
import type { Step } from '../../../src/domain/plan.ts';
import type { DraftStep } from './draft.ts';
import { tidy } from './leg-names.ts';
import { assignPhases, type Purpose } from './phases.ts';

const SETS_UP = /(?<![a-z])(set-?up|install|toolchain)(?![a-z])/i;

/** The log tells which step of a composite action failed. The API tells only of the job's own steps. */
function failedInCi(steps: readonly DraftStep[], named: CiRun['failedStep']): DraftStep[] {
  const namesakes = steps.filter(({ origin }) => named && tidy(origin.title) === tidy(named.name));
  // The API counts "Set up job" and any step that the runner adds, so the job's own come no earlier than this.
  const nearest = namesakes.findLast(({ origin }) => origin.index + 2 <= (named?.number ?? 0)) ?? namesakes[0];
  const parts = namesakes.filter(({ origin }) => origin.index === nearest?.origin.index);
  const logged = (parts.length > 0 ? parts : steps).find(({ step, logged }) => logged?.failed && !step.continueOnError);
  return logged ? [logged] : parts;
}

function purposesOf(steps: readonly DraftStep[], failed: readonly DraftStep[]): Purpose[] {
  const setsUp = ({ step }: DraftStep): boolean => SETS_UP.test(step.uses ?? '');
  const hasOwnWork = steps.some((one) => !setsUp(one) && ['unclear', 'build', 'check'].includes(one.purpose));
  return steps.map((one) => {
    if (failed.includes(one)) return 'check';
    if (setsUp(one)) return 'install';
    if (one.purpose !== 'action') return one.purpose;
    return hasOwnWork ? 'incidental' : 'check';
  });
}

/** Gives each step its phase, and marks the one that failed in CI and those that the job can go on without. */
export function finishSteps(steps: readonly DraftStep[], named: CiRun['failedStep']): Step[] {
  const failed = failedInCi(steps, named);
  const phases = assignPhases(purposesOf(steps, failed));
  const essential = failed[0] ?? steps[phases.indexOf('check')];
  return steps.map((one, index) => ({
    ...one.step,
    phase: phases[index] ?? 'check',
    ...(one.purpose === 'install' && phases[index] !== 'install' && { registries: true }),
    ...(failed.includes(one) && { failedInCi: true }),
    ...(one.step.uses && one.origin.index !== essential?.origin.index && { dispensable: true }),
  }));
}
