import type { CheckRun, TestResult } from '../../src/domain/check-run.ts';
import type { FailureKind } from '../../src/domain/triage.ts';

/** A test that fails without the patch's source change and passes with it. */
export interface Target {
  /** As it passed. */
  test: TestResult;
  /** As it failed. For a test that could not load, this is its file or package. */
  failure: TestResult;
  /** The tree on which it failed. */
  tree: string;
  /** The patch wrote or changed it. */
  brought: boolean;
}

/** What shows that the patch fixes something. */
export interface Evidence {
  targets: Target[];
  /** A failure that is no test's: a linter's, a compiler's, or that of a command with no report. */
  command?: { run: CheckRun; tree: string; kind: FailureKind; brought?: boolean };
}
