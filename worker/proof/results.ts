import type { CheckRun, TestResult } from '../../src/domain/check-run.ts';

export type State = TestResult['status'] | 'absent';

export function passed(run: CheckRun): boolean {
  return run.exitCode === 0 && !run.timedOut;
}

/** Returns a look-up of how each test fared in `run`. */
export function statesIn(run: CheckRun): (test: TestResult) => State {
  const states = new Map(run.tests.map((test) => [test.id, test.status]));
  return (test) => states.get(test.id) ?? 'absent';
}

export function isFailing(state: State): boolean {
  return state === 'failed' || state === 'unloadable';
}

/** The tests of `run` that are `entry` itself or, where it is a file or package that did not load, lie inside it. */
export function testsOf(entry: TestResult, run: CheckRun): TestResult[] {
  if (entry.status !== 'unloadable') return run.tests.filter((test) => test.id === entry.id);
  const isInside = (test: TestResult): boolean =>
    test.id.startsWith(`${entry.id} > `) || (entry.file !== undefined && test.file === entry.file);
  return run.tests.filter((test) => test.id === entry.id || isInside(test));
}
