import { type CheckRun, failuresOf, type TestResult } from '../../../src/domain/check-run.ts';
import type { FailureKind, Triage } from '../../../src/domain/triage.ts';

export function kindOf(run: CheckRun, triage: Triage): FailureKind {
  if (run.timedOut) return 'timeout';
  const failed = run.tests.filter((test) => test.status === 'failed');
  if (failed.length > 0) {
    return failed.every((test) => test.interrupted) || triage.kind === 'crash' ? 'crash' : 'test';
  }
  return run.buildFailed && triage.kind === 'unknown' ? 'compile' : triage.kind;
}

/** The targets that failed in a run. */
export function failingAmong(targets: readonly TestResult[], run: CheckRun): TestResult[] {
  const ids = new Set(targets.map((test) => test.id));
  return failuresOf(run).filter((test) => ids.has(test.id));
}
