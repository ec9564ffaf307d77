import type { CheckRun, TestResult } from '../../../src/domain/check-run.ts';
import { plural } from '../../../src/domain/text.ts';
import { isNamedIn } from '../../replay/control/same-failure.ts';
import type { Evidence, Target } from '../evidence.ts';
import { isStatic } from '../failure-text.ts';
import { newSigns } from '../flags/flag.ts';
import { sourceEdits } from '../patch/edits.ts';
import { namesOf, note, type Remark, refuse, review } from '../remarks.ts';
import { passed, statesIn } from '../results.ts';
import type { Trial } from '../trial.ts';

const REPEATS = 10;
const REPEATS_OF_A_LINTER = 2;
/** A two-entry Go map comes out in the other order only one time in eight. */
const REPEATS_FOR_CHANCE = 40;
const BUDGET_MS = 40_000;
const BUDGET_FOR_CHANCE_MS = 120_000;
const SLOW_CHECK_MS = 15_000;
const FEWEST_REPEATED = 10;
const SAMPLE_MS = 3000;
const FAILURES_TO_REFUSE = 3;
const TRIES_AT_BASE = 8;

interface Tally {
  runs: number;
  failures: number;
  failed: Set<TestResult>;
  /** The tests that failed every time that any did. */
  constant: TestResult[];
}

/** Passing by luck is a live possibility: the patch brings in chance, or the failure came and went. */
function involvesChance({ patch, reported }: Trial): boolean {
  return reported?.flaky === true || newSigns(sourceEdits(patch.edits), 'usesChance').length > 0;
}

/** A failure that takes a whole file with it makes many targets. Where they are slow, the quickest stand for the rest. */
export function sampleOf(targets: readonly Target[]): TestResult[] {
  const quickestFirst = targets.map(({ test }) => test).sort((a, b) => (a.durationMs ?? 0) - (b.durationMs ?? 0));
  let totalMs = 0;
  return quickestFirst.filter(({ durationMs = 0 }, index) => {
    totalMs += durationMs;
    return index < FEWEST_REPEATED || totalMs <= SAMPLE_MS;
  });
}

function notPassing(run: CheckRun, tests: readonly TestResult[]): TestResult[] {
  const state = statesIn(run);
  return tests.filter((test) => state(test) !== 'passed');
}

async function repeat(
  { executor, patch, after }: Trial,
  tests: readonly TestResult[],
  wanted: number,
  alone: boolean,
): Promise<Tally> {
  const tally: Tally = { runs: 0, failures: 0, failed: new Set(), constant: [...tests] };
  let spentMs = 0;
  // The whole check is repeated only where that is cheap; the targets alone, at least twice.
  let nextMs = 0;
  if (!alone && after.durationMs > SLOW_CHECK_MS) return tally;
  while (
    tally.runs < wanted &&
    tally.failures < FAILURES_TO_REFUSE &&
    (spentMs + nextMs <= (wanted > REPEATS ? BUDGET_FOR_CHANCE_MS : BUDGET_MS) || (alone && tally.runs < 2))
  ) {
    const run = await executor.check({
      phase: 'repeat',
      side: 'patched',
      tree: patch.tree,
      only: alone ? tests : undefined,
    });
    const failed = notPassing(run, tests);
    for (const test of failed) tally.failed.add(test);
    if (failed.length > 0) tally.constant = tally.constant.filter((test) => failed.includes(test));
    tally.runs += 1;
    if (tests.length > 0 ? failed.length > 0 : !passed(run)) tally.failures += 1;
    spentMs += run.durationMs;
    nextMs = run.durationMs;
  }
  return tally;
}

/** A flaky test that happened to fail before and pass after looks like a target, and is none. */
async function areBystanders(
  { executor, patch, reported }: Trial,
  targets: readonly Target[],
  failed: Set<TestResult>,
): Promise<boolean> {
  const unsteady = targets.filter(({ test }) => failed.has(test));
  const isMeant = ({ test, brought }: Target): boolean => brought || isNamedIn(test, reported?.failingTests ?? []);
  if (unsteady.length === 0 || unsteady.length === targets.length || unsteady.some(isMeant)) return false;
  let only = unsteady.map(({ failure }) => failure);
  for (let round = 0; round < TRIES_AT_BASE && only.length > 0; round++) {
    only = notPassing(
      await executor.check({ phase: 'repeat at the base', side: 'base', tree: patch.base, only }),
      only,
    );
  }
  return only.length === 0;
}

/** Code that recognises the runner by its variables behaves as it does for users once they are hidden. */
async function checkWithRunnerHidden({ executor, patch }: Trial, tests: TestResult[]): Promise<Remark[]> {
  let only = tests;
  for (let round = 0; round < 2 && only.length > 0; round++) {
    only = notPassing(
      await executor.check({ phase: 'runner hidden', side: 'patched', tree: patch.tree, only, disguise: true }),
      only,
    );
  }
  if (only.length === 0) return [];
  return [
    review(
      `${namesOf(only)} failed once the test runner's variables were hidden. Check that the code does not behave differently under test.`,
    ),
  ];
}

/** Runs the targets again and again, since a fix that works only sometimes passes once. */
export async function checkRepeats(trial: Trial, evidence: Evidence): Promise<Remark[]> {
  const tests = sampleOf(evidence.targets);
  // With no test to go by, a repeat shows nothing where the check fails for an excused reason, or the fix is to a
  // step that comes before the check and is not run again.
  if (tests.length === 0 && (!passed(trial.after) || evidence.command?.run.buildFailed)) return [];
  const isStaticFailure = tests.length === 0 && isStatic(evidence.command?.kind);
  const isChancy = !isStaticFailure && involvesChance(trial);
  const usual = isStaticFailure ? REPEATS_OF_A_LINTER : REPEATS;
  const wanted = isChancy ? REPEATS_FOR_CHANCE : usual;
  const remarks: Remark[] = [];
  if (tests.length < evidence.targets.length)
    remarks.push(note(`Only the ${tests.length} quickest of ${evidence.targets.length} targets were repeated.`));
  let alone = tests.length > 0;
  let tally = await repeat(trial, tests, wanted, alone);
  if (alone && tally.failures === tally.runs) {
    // They may need the tests that come before them.
    const together = await repeat(trial, tests, wanted, false);
    if (together.runs === 0)
      return [
        review(
          `${namesOf([...tally.failed])} passed in the whole check but failed alone. Look for a dependence on earlier tests.`,
        ),
      ];
    remarks.push(note(`${namesOf([...tally.failed])} did not pass alone, so the whole check was repeated.`));
    [tally, alone] = [together, false];
  }

  const { runs, failures, failed } = tally;
  if (failures === 0) {
    if (runs < wanted) {
      const done = `Time allowed ${runs} of the ${wanted} planned repeats`;
      const rarity = runs === 0 ? 'only sometimes' : `less often than one time in ${runs + 1}`;
      remarks.push(
        isChancy && runs < REPEATS
          ? review(`${done}, too few for a result that may depend on chance. Run the check several times yourself.`)
          : note(`${done}, so a failure that comes ${rarity} may have been missed.`),
      );
    }
    return alone ? [...remarks, ...(await checkWithRunnerHidden(trial, tests))] : remarks;
  }
  if (await areBystanders(trial, evidence.targets, failed)) {
    const steady = evidence.targets.filter(({ test }) => !failed.has(test));
    const excused = note(`Flaky at the base too, so not blamed on the patch: ${namesOf([...failed])}.`);
    return [excused, ...(await checkRepeats(trial, { ...evidence, targets: steady }))];
  }
  const text = `The fix is unreliable: ${failed.size > 0 ? namesOf([...failed]) : 'the check'} failed in ${failures} of ${plural(runs, 'repeat')}. Look for a dependence on order, time or chance.`;
  // Different tests failing in turn speak of a busy machine as much as of the patch.
  const isSettled = failures >= FAILURES_TO_REFUSE && (tests.length === 0 || tally.constant.length > 0);
  return [isSettled ? refuse(text) : review(text)];
}
