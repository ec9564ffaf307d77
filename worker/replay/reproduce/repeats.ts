import { type CheckRun, failuresOf, neededRegistries, type TestResult } from '../../../src/domain/check-run.ts';
import { runCheck } from '../../observe/runners/run-check.ts';
import { isRed } from '../control/same-failure.ts';
import type { Workspace } from '../environment/workspace.ts';
import { failingAmong } from './targets.ts';

/** A test that fails half the time fails this many runs in a row once in 500 tries. */
const RUNS_AFTER_FAILURE = { most: 10, usualMs: 20_000 };
/** A test that fails one time in three passes this many runs in a row once in 3,000 tries. */
const RUNS_AFTER_PASS = { most: 20, usualMs: 45_000 };
/** A slow check may overrun its budget by this factor, to be run at least `FEWEST_RUNS` times. */
const OVERRUN = 4;
const FEWEST_RUNS = 3;
/** A check this quick is repeated whole, which also shows failures that depend on a shuffled order. */
const QUICK_CHECK_MS = 2000;

export interface RepeatOptions {
  /** For one run of the check. */
  timeoutMs: number;
  /** Replaces the usual time for repeats. */
  repeatBudgetMs?: number;
  /** CI failed in the same way, which counts as one run. */
  seenInCi?: boolean;
}

export interface Repeats {
  /** The first run included. */
  runs: CheckRun[];
  /** The runs that showed the failure. */
  red: CheckRun[];
  /** The targets passed whenever they ran without the other tests. */
  passAlone: boolean;
}

/** Runs the check again, as often as the time allows, to learn whether its result holds. */
export async function repeat(
  workspace: Workspace,
  first: CheckRun,
  targets: readonly TestResult[],
  { timeoutMs, repeatBudgetMs, seenInCi }: RepeatOptions,
): Promise<Repeats> {
  const showsFailure = (run: CheckRun): boolean =>
    targets.length > 0 ? failingAmong(targets, run).length > 0 || (isRed(run) && run.tests.length === 0) : isRed(run);
  const options = { timeoutMs, registries: neededRegistries(first), skipBuild: !first.buildFailed };
  const { most, usualMs } = showsFailure(first) ? RUNS_AFTER_FAILURE : RUNS_AFTER_PASS;
  const budgetMs = repeatBudgetMs ?? usualMs;

  async function series(only?: readonly TestResult[]): Promise<CheckRun[]> {
    const runs = [first];
    const started = Date.now();
    let nextMs = only ? 0 : first.durationMs;
    while (runs.length < most) {
      const allowedMs = runs.length < FEWEST_RUNS && !seenInCi ? budgetMs * OVERRUN : budgetMs;
      if (Date.now() - started + nextMs > allowedMs) break;
      const run = await runCheck(workspace, { ...options, only });
      runs.push(run);
      nextMs = run.durationMs;
      // A hang costs the whole time limit, so seeing it twice is enough.
      if (run.timedOut && first.timedOut) break;
    }
    return runs;
  }

  const alone = targets.length > 0 && first.durationMs > QUICK_CHECK_MS && !first.timedOut ? await series(targets) : [];
  const passAlone = alone.length > 1 && !alone.slice(1).some(showsFailure);
  const runs = alone.length === 0 || passAlone ? await series() : alone;
  return { runs, red: runs.filter(showsFailure), passAlone };
}

/** The targets that failed in every run. */
export function steadyAmong(targets: readonly TestResult[], { runs, red }: Repeats): TestResult[] {
  if (red.length < runs.length) return [];
  const reported = runs.filter((run) => run.tests.length > 0);
  return reported.reduce((steady, run) => failingAmong(steady, run), [...targets]);
}

export function outcomeOf(targets: readonly TestResult[], repeats: Repeats): 'reproduced' | 'not_reproduced' | 'flaky' {
  if (repeats.red.length === 0) return 'not_reproduced';
  const steady =
    targets.length > 0 ? steadyAmong(targets, repeats).length > 0 : repeats.red.length === repeats.runs.length;
  return steady ? 'reproduced' : 'flaky';
}

export function failuresToReport(targets: readonly TestResult[], repeats: Repeats): TestResult[] {
  const steady = steadyAmong(targets, repeats);
  if (steady.length > 0) return steady;
  const seen = repeats.red.flatMap((run) => (targets.length > 0 ? failingAmong(targets, run) : failuresOf(run)));
  return [...new Map(seen.map((test) => [test.id, test])).values()];
}
