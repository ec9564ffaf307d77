import { type CheckRun, failuresOf, type TestResult } from '../../../src/domain/check-run.ts';
import type { FailureKind, Triage } from '../../../src/domain/triage.ts';
import { obstacleIn } from './obstacle.ts';

export function isRed(run: CheckRun): boolean {
  return run.exitCode !== 0 || run.timedOut;
}

export function kindOf(run: CheckRun, triage: Triage): FailureKind {
  if (run.timedOut) return 'timeout';
  const failed = run.tests.filter((test) => test.status === 'failed');
  if (failed.length > 0) {
    return failed.every((test) => test.interrupted) || triage.kind === 'crash' ? 'crash' : 'test';
  }
  return run.buildFailed && triage.kind === 'unknown' ? 'compile' : triage.kind;
}

function wordsOf(name: string): string[] {
  return name.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
}

/** Logs and reports join suites, files and titles in different ways and orders, so only the words are compared. */
function isNamed(test: TestResult, logged: readonly string[]): boolean {
  const own = wordsOf(test.name);
  const known = new Set(wordsOf(`${test.id} ${test.name} ${test.file ?? ''}`));
  const title = own.at(-1) ?? '';
  return (
    logged.includes(title) && (logged.every((word) => known.has(word)) || own.every((word) => logged.includes(word)))
  );
}

/** The tests whose failure is in question: those that failed in CI where they can be found, or else here. */
export function targetsOf(run: CheckRun, ci?: Triage): TestResult[] {
  const failures = isRed(run) ? failuresOf(run) : [];
  const own = failures.filter((test) => !obstacleIn(test.message ?? '', run, ci?.excerpt));
  const logged = (ci?.failingTests ?? []).map(wordsOf);
  const named = run.tests.filter((test) => test.status !== 'skipped' && logged.some((words) => isNamed(test, words)));
  if (named.length === 0) return own;
  const failing = named.filter((test) => own.includes(test));
  return failing.length > 0 ? failing : named;
}

/** The targets that failed in a run. */
export function failingAmong(targets: readonly TestResult[], run: CheckRun): TestResult[] {
  const ids = new Set(targets.map((test) => test.id));
  return failuresOf(run).filter((test) => ids.has(test.id));
}
