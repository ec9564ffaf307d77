import { type CheckRun, failuresOf, type TestResult } from '../../../src/domain/check-run.ts';
import { listSome } from '../../../src/domain/text.ts';
import type { Side } from '../executor.ts';
import { addsNoComplaint, endAtSameRefusal, failAlike } from '../failure-text.ts';
import { passed } from '../results.ts';
import type { FailedCommand, Trial } from '../trial.ts';

// A failure is put down to the sandbox only on an observation: it also occurs at a commit where CI passed the job,
// or the proxy refused a host to the very test or command at the base, where the patch has no say in it. What its
// message says plays no part.

const ALONE_BUDGET_MS = 60_000;

export interface Excuse {
  tests: TestResult[];
  /** Ends a sentence that says what fails. */
  because: string;
}

function atGoodCommit(commit: string): string {
  return `in the same way at ${commit.slice(0, 12)}, where CI passed the job`;
}

function forRefusal({ network }: CheckRun): string {
  return `with and without the patch, where the sandbox refuses access to ${listSome(network.refused)}`;
}

/** The tests that fail alone as they did in the job, and are refused a host while they do. */
export async function refusedAHost(
  { executor, patch, after }: Trial,
  tests: readonly TestResult[],
  side: Side,
): Promise<TestResult[]> {
  const found: TestResult[] = [];
  const tree = side === 'base' ? patch.base : patch.tree;
  let spentMs = 0;
  for (const test of after.network.refused.length > 0 ? tests : []) {
    // Without its origin a test cannot be singled out, and the refusal could be another's.
    if (!test.origin || spentMs > ALONE_BUDGET_MS) continue;
    const run = await executor.check({ phase: 'alone', side, tree, only: [test] });
    const wasAlone = run.command !== after.command || after.tests.length === 1;
    const failsAlike = failuresOf(run).some((failure) => failure.id === test.id && failAlike(failure, test));
    if (wasAlone && failsAlike && run.network.refused.length > 0) found.push(test);
    spentMs += run.durationMs;
  }
  return found;
}

async function failingAtGoodCommit({ executor, control }: Trial, tests: readonly TestResult[]): Promise<TestResult[]> {
  const run = tests.length > 0 ? await control?.run() : null;
  if (!control || !run || passed(run)) return [];
  const stoppedShort = run.tests.length === 0;
  const seen = stoppedShort
    ? await executor.check({ phase: 'control', side: 'base', tree: control.commit, only: tests })
    : run;
  return tests.filter((test) => failuresOf(seen).some((old) => old.id === test.id && failAlike(old, test)));
}

/** Which of these tests, all failing with and without the patch, fail through the sandbox. */
export async function excuseTests(trial: Trial, tests: readonly TestResult[]): Promise<Excuse[]> {
  const old = await failingAtGoodCommit(trial, tests);
  const cutOff = await refusedAHost(
    trial,
    tests.filter((test) => !old.includes(test)),
    'base',
  );
  return [
    { tests: old, because: atGoodCommit(trial.control?.commit ?? '') },
    { tests: cutOff, because: forRefusal(trial.after) },
  ].filter((excuse) => excuse.tests.length > 0);
}

/** The same for a command, given its run at the base. Null when nothing excuses it. */
export async function excuseCommand(
  { executor, control }: Trial,
  { step, run }: FailedCommand,
  atBase: CheckRun,
): Promise<string | null> {
  if (run.timedOut) return null;
  // A command that runs tests fails for many reasons at once.
  if (atBase.network.refused.length > 0 && failuresOf(run).length === 0 && addsNoComplaint(atBase, run))
    return forRefusal(atBase);
  const whole = await control?.run();
  if (!control || !whole || passed(whole)) return null;
  const seen =
    whole.command === step.run
      ? whole
      : await executor.check({ phase: 'control', side: 'base', tree: control.commit, steps: [step] });
  const isAlike = addsNoComplaint(seen, run) || endAtSameRefusal(seen, run);
  return !passed(seen) && isAlike ? atGoodCommit(control.commit) : null;
}

/** For a job that ends before any check does. */
export async function stopsAlikeAtGoodCommit({ control, after }: Trial): Promise<boolean> {
  const run = await control?.run();
  if (!run || passed(run) || run.command !== after.command) return false;
  return run.timedOut || after.timedOut ? run.timedOut === after.timedOut : addsNoComplaint(run, after);
}
