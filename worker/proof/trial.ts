import { type CheckRun, failuresOf, type TestResult } from '../../src/domain/check-run.ts';
import type { FailureKind } from '../../src/domain/triage.ts';
import { roleOf } from '../languages/file-roles.ts';
import type { Lab } from './lab.ts';
import type { Locator } from './locate.ts';
import { settingEdits } from './patch/edits.ts';
import type { Patch } from './patch/trees.ts';

/** The failure that the patch is meant to mend, where someone has said. */
export interface Reported {
  failingTests: readonly string[];
  kind: FailureKind;
}

/** A patch with the two whole runs that every further check starts from. */
export interface Trial {
  patch: Patch;
  lab: Lab;
  locator: Locator;
  before: CheckRun;
  after: CheckRun;
  reported?: Reported;
}

export type State = TestResult['status'] | 'absent';

export function passed(run: CheckRun): boolean {
  return run.exitCode === 0 && !run.timedOut;
}

/** Returns a look-up of how each test fared in `run`. */
export function statesIn(run: CheckRun): (test: TestResult) => State {
  const states = new Map(run.tests.map((test) => [test.id, test.status]));
  return (test) => states.get(test.id) ?? 'absent';
}

export function isRed(state: State): boolean {
  return state === 'failed' || state === 'unloadable';
}

/** The tests of `run` that are `entry` itself or, where it is a file or package that did not load, lie inside it. */
export function testsOf(entry: TestResult, run: CheckRun): TestResult[] {
  if (entry.status !== 'unloadable') return run.tests.filter((test) => test.id === entry.id);
  const isInside = (test: TestResult): boolean =>
    test.id.startsWith(`${entry.id} > `) || (entry.file !== undefined && test.file === entry.file);
  return run.tests.filter((test) => test.id === entry.id || isInside(test));
}

/**
 * The base's failures that tests stand for. A crate that did not compile, a class's set-up or a package without tests
 * is reported only while it fails, so its absence is no loss: it is a failure of the command that has gone away.
 */
export function failedTests({ patch, before, after }: Trial): TestResult[] {
  const deletesTests = patch.edits.some((edit) => edit.role === 'test' && edit.after === null);
  const isGoneWhenMended = (entry: TestResult): boolean =>
    entry.status === 'unloadable' && roleOf(entry.file ?? '') !== 'test' && testsOf(entry, after).length === 0;
  return failuresOf(before).filter((entry) => deletesTests || !isGoneWhenMended(entry));
}

/** Build tools do not notice that their own settings have changed, and a hand-written rule may not list every input. */
export function mayBeStale({ patch, after }: Trial): boolean {
  return settingEdits(patch.edits).length > 0 || after.tests.length === 0;
}

/** Logs spell a test's name in many ways, with or without its file and suites. */
export function isNamedIn(names: readonly string[], test: TestResult): boolean {
  const words = (text: string): string => ` ${text.replace(/[^\p{L}\p{N}_]+/gu, ' ').trim()} `;
  return names
    .map(words)
    .some(
      (name) => words(test.id).includes(name) || words(test.name).includes(name) || name.endsWith(words(test.name)),
    );
}
