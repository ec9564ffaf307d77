import { type CheckRun, failuresOf, type TestResult } from '../../src/domain/check-run.ts';
import type { Step } from '../../src/domain/plan.ts';
import type { FailureKind } from '../../src/domain/triage.ts';
import { roleOf } from '../languages/file-roles.ts';
import type { Executor } from './executor.ts';
import type { Locator } from './locate.ts';
import { settingEdits } from './patch/edits.ts';
import type { Patch } from './patch/trees.ts';
import { testsOf } from './results.ts';

/** The failure that the patch is meant to fix, where someone has said. */
export interface Reported {
  failingTests: readonly string[];
  kind: FailureKind;
  /** It came and went without the patch. */
  flaky?: boolean;
}

/** A patch with the two whole runs that every further check starts from. */
export interface Trial {
  patch: Patch;
  executor: Executor;
  locator: Locator;
  before: CheckRun;
  after: CheckRun;
  /** Commands that fail ahead of the tests with and without the patch. `before` and `after` were run without them. */
  obstacles: FailedCommand[];
  reported?: Reported;
  /** The base's failure has been seen more than once. */
  confirmed?: boolean;
  control?: GoodCommit;
}

/** One command of the job, as it failed with the patch. */
export interface FailedCommand {
  step: Step;
  run: CheckRun;
}

/** A commit at which CI passed the job, and the job's run there in this sandbox. */
export interface GoodCommit {
  commit: string;
  run(): Promise<CheckRun | null>;
}

/**
 * The base's failures that tests stand for. A crate that did not compile, a class's set-up or a package without tests
 * is reported only while it fails, so its absence is no loss: it is a failure of the command that has gone away.
 */
export function failedTests({ patch, before, after }: Trial): TestResult[] {
  const deletesTests = patch.edits.some((edit) => edit.role === 'test' && edit.after === null);
  const isGoneWhenFixed = (entry: TestResult): boolean =>
    entry.status === 'unloadable' && roleOf(entry.file ?? '') !== 'test' && testsOf(entry, after).length === 0;
  return failuresOf(before).filter((entry) => deletesTests || !isGoneWhenFixed(entry));
}

/** Build tools do not notice that their own settings have changed, and a hand-written rule may not list every input. */
export function mayBeStale({ patch, after }: Trial): boolean {
  return settingEdits(patch.edits).length > 0 || after.tests.length === 0;
}
