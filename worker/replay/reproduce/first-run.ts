import type { JobRun } from '../../../src/domain/check-run.ts';
import type { Step } from '../../../src/domain/plan.ts';
import { capitalised, nameOf } from '../control/describe.ts';
import { compareWithCi, type Report, stepThatFailedInCi } from '../control/likeness.ts';
import { NOT_FOUND } from '../control/obstacles.ts';
import { isGreen } from '../control/same-failure.ts';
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

/** The run fails on the way to the step that failed in CI. CI got that far, so this failure is ours. */
function stopsShort(run: JobRun, ci: Report): boolean {
  const wanted = stepThatFailedInCi(run, ci);
  const { steps, failedStep } = run;
  return !!wanted && !!failedStep && !run.timedOut && steps.indexOf(failedStep) < steps.indexOf(wanted);
}

interface Detour {
  /** Follows the step's name. */
  note: string;
  /** Whether a run that goes on past the step shows that it can be done without. */
  isBorneOut(run: JobRun): boolean;
}

/** Where the sandbox was seen to stop the build, any test that then fails may fail for that. */
function doesWithoutBuild(run: JobRun, { failedStep: build }: JobRun): boolean {
  const statuses = run.tests.map(({ status }) => status);
  if (!statuses.includes('passed') || statuses.includes('unloadable')) return false;
  return isGreen(run) || (build?.obstacle === undefined && build?.exitCode !== NOT_FOUND);
}

function detourRound(step: Step, run: JobRun, ci: Report): Detour | undefined {
  if (stopsShort(run, ci)) {
    const isBorneOut = (next: JobRun): boolean => compareWithCi(next, ci) === 'same';
    return { note: 'fails here and passed in CI', isBorneOut };
  }
  return step.guessed && !run.timedOut && compareWithCi(run, ci) !== 'same'
    ? { note: 'fails here and the check runs without it', isBorneOut: (next) => doesWithoutBuild(next, run) }
    : undefined;
}

/**
 * Runs the job. A step that stops it short of the failure in question is set aside, for this and every later run in
 * the environment, but only if the run then gets there.
 */
export async function firstRun(environment: Environment, ci: Report, timeoutMs: number): Promise<OpenRun> {
  const first = await runAndKeep(environment, timeoutMs);
  const { plan } = environment;
  const planned = plan.steps;
  const notes: string[] = [];
  for (let latest = first.run; notes.length < MOST_SET_ASIDE; ) {
    const { failedStep, command } = latest;
    const step = plan.steps.find(({ run }) => run === command);
    const detour = step && !step.continueOnError && detourRound(step, latest, ci);
    if (!failedStep || !detour) break;
    plan.steps = plan.steps.map((one) => (one === step ? { ...one, continueOnError: true } : one));
    notes.push(`${capitalised(nameOf(failedStep))} ${detour.note}, so it is set aside.`);
    const next = await runAndKeep(environment, timeoutMs).catch(async (error: unknown) => {
      await first.workspace.close();
      throw error;
    });
    const isBorneOut = detour.isBorneOut(next.run);
    await (isBorneOut ? first : next).workspace.close();
    if (isBorneOut) {
      plan.differences.push(...notes);
      return next;
    }
    latest = next.run;
  }
  plan.steps = planned;
  return first;
}
