import { failuresOf, type JobRun, type StepOutcome, type TestResult } from '../../../src/domain/check-run.ts';
import type { Task } from '../../../src/domain/task.ts';
import { triageText } from '../log/triage.ts';
import { errorsOf, isNamedIn, isRed, sameScript, showsError } from './same-failure.ts';

/** What CI says of its failure. */
export type Report = Pick<Task, 'triage' | 'ciRun'>;

/**
 * How a run here compares with CI's.
 * - `same`: the step, the tests and the error agree.
 * - `partly`: CI's failure may be there, beside others or in other words.
 * - `passed`: what failed in CI ran here, and passed.
 * - `unreached`: what failed in CI did not run here.
 * - `different`: the run fails with nothing of CI's failure in it.
 * - `green in CI`: the log is of a job that passed.
 * - `unknown`: CI says nothing to compare with.
 */
export type Likeness = 'same' | 'partly' | 'passed' | 'unreached' | 'different' | 'green in CI' | 'unknown';

export function stepThatFailedInCi({ steps }: JobRun, { triage, ciRun }: Report): StepOutcome | undefined {
  const command = triage?.failedCommand;
  const candidates = [
    steps.filter(({ failedInCi }) => failedInCi),
    steps.filter(({ name }) => name === ciRun?.failedStep?.name),
    steps.filter(({ run }) => command !== undefined && sameScript(run, command)),
  ].find((found) => found.length > 0);
  // A composite action is one step there and several here, and two steps may share a script.
  const having = (outcome: StepOutcome['outcome']): StepOutcome | undefined =>
    candidates?.find((step) => step.outcome === outcome);
  return having('failure') ?? having('unreplayable') ?? having('success') ?? having('skipped');
}

export function testsThatFailedInCi(run: JobRun, { triage }: Report): TestResult[] {
  return run.tests.filter((test) => isNamedIn(test, triage?.failingTests ?? []));
}

export function errorsInCi({ triage }: Report): string[] {
  return triage?.errors ?? errorsOf(triage?.excerpt ?? '');
}

export function showsErrorOfCi(run: JobRun, ci: Report): boolean {
  const messages = failuresOf(run).map(({ message = '' }) => message);
  return showsError([run.output, ...messages].join('\n'), errorsInCi(ci));
}

function compareFailures(run: JobRun, ci: Report, isSameStep: boolean): Likeness {
  const { triage, ciRun } = ci;
  const failures = failuresOf(run);
  const failing = testsThatFailedInCi(run, ci).filter((test) => failures.includes(test));
  const hasError = showsErrorOfCi(run, ci);
  if (failing.length > 0) return hasError && failing.length === failures.length && !run.timedOut ? 'same' : 'partly';
  // A job that is only slow here runs out of time too, so a time-out alone settles nothing.
  if (ciRun?.timedOut || triage?.kind === 'timeout') return run.timedOut || hasError ? 'partly' : 'different';
  const logged = triage?.failingTests ?? [];
  if (hasError) return logged.length > 0 && failures.length > 0 ? 'partly' : 'same';
  if (triageText(run.output).failingTests.some((name) => logged.includes(name))) return 'partly';
  if (logged.length > 0 || errorsInCi(ci).length > 0) return 'different';
  return isSameStep ? 'partly' : 'unknown';
}

export function compareWithCi(run: JobRun, ci: Report): Likeness {
  if (ci.triage?.passed) return 'green in CI';
  const tests = testsThatFailedInCi(run, ci);
  if (tests.length > 0 && tests.every(({ status }) => status === 'skipped')) return 'unreached';
  const step = stepThatFailedInCi(run, ci);
  if (step?.outcome === 'success') return 'passed';
  if (step && step !== run.failedStep && !(step.outcome === 'failure' && !isRed(run))) return 'unreached';
  if (tests.length > 0 && !failuresOf(run).some((test) => tests.includes(test))) return 'passed';
  return isRed(run) ? compareFailures(run, ci, step !== undefined) : 'unknown';
}
