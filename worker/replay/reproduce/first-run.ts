import type { JobRun, StepOutcome } from '../../../src/domain/check-run.ts';
import { capitalised, nameOf } from '../control/describe.ts';
import { compareWithCi, type Report, stepThatFailedInCi } from '../control/likeness.ts';
import type { Environment, Workspace } from '../environment/workspace.ts';

const MOST_SET_ASIDE = 2;

/** A run of the whole job, with the sandbox in which it ran. */
export interface OpenRun {
  run: JobRun;
  workspace: Workspace;
}

export async function runAndKeep(environment: Environment, timeoutMs: number): Promise<OpenRun> {
  let kept: Workspace | undefined;
  const keep = (workspace: Workspace): void => {
    kept = workspace;
  };
  const run = await environment.runJob(environment.commit, { timeoutMs, keep });
  return { run, workspace: kept ?? (await environment.open()) };
}

/** A step that fails here on the way to the one that failed in CI. CI got past it, so its failure is ours. */
function stepInTheWay(run: JobRun, ci: Report): StepOutcome | undefined {
  const wanted = stepThatFailedInCi(run, ci);
  const { steps, failedStep } = run;
  return wanted && failedStep && !run.timedOut && steps.indexOf(failedStep) < steps.indexOf(wanted)
    ? failedStep
    : undefined;
}

/**
 * Runs the job. A step that stops it short of CI's failure is set aside, for this and every later run in the
 * environment, but only if that very failure then shows.
 */
export async function firstRun(environment: Environment, ci: Report, timeoutMs: number): Promise<OpenRun> {
  const first = await runAndKeep(environment, timeoutMs);
  const { plan } = environment;
  const planned = plan.steps;
  const notes: string[] = [];
  for (let latest = first.run; notes.length < MOST_SET_ASIDE; ) {
    const blocking = stepInTheWay(latest, ci);
    const step = plan.steps.find(({ run }) => run === latest.command);
    if (!blocking || !step || step.continueOnError) break;
    plan.steps = plan.steps.map((one) => (one === step ? { ...one, continueOnError: true } : one));
    notes.push(`${capitalised(nameOf(blocking))} fails here and passed in CI, so it is set aside.`);
    const next = await runAndKeep(environment, timeoutMs).catch(async (error: unknown) => {
      await first.workspace.close();
      throw error;
    });
    const isCis = compareWithCi(next.run, ci) === 'same';
    await (isCis ? first : next).workspace.close();
    if (isCis) {
      plan.differences.push(...notes);
      return next;
    }
    latest = next.run;
  }
  plan.steps = planned;
  return first;
}
