import { type CheckRun, failuresOf } from '../../../src/domain/check-run.ts';
import { listSome, oneLine } from '../../../src/domain/text.ts';
import type { FailureKind } from '../../../src/domain/triage.ts';
import { isNamedIn } from '../../replay/control/same-failure.ts';
import type { Evidence, Target } from '../evidence.ts';
import { describeFailure, failedToBuild, isStatic, kindOfFailure } from '../failure-text.ts';
import { testEdits } from '../patch/edits.ts';
import { missesWhatIsOnly } from '../patch/names.ts';
import { touchedTests } from '../patch/touched-tests.ts';
import { withPatchedTests } from '../patch/trees.ts';
import { namesOf, note, type Remark, review } from '../remarks.ts';
import { isFailing, passed, statesIn, testsOf } from '../results.ts';
import { mayBeStale, type Trial } from '../trial.ts';

export interface Found extends Evidence {
  remarks: Remark[];
}

const CONFIRMATIONS = 4;
const SLOW_CHECK_MS = 15_000;

/** The base's failures that the patch turned green. */
function flipped({ before, after, patch }: Trial): Target[] {
  return failuresOf(before).flatMap((failure) =>
    testsOf(failure, after)
      .filter((test) => test.status === 'passed')
      .map((test) => ({ test, failure, tree: patch.base, brought: false })),
  );
}

function unloadableRemark(run: CheckRun): Remark {
  return review(
    `Without the source change the patch's tests do not build or load, which shows nothing of the old behaviour: ${describeFailure(run)}. ` +
      'Add a test that uses only what the base already has.',
    'no failing test',
  );
}

/** Runs the tests that the patch adds or changes against the base's source. */
async function broughtByPatch(trial: Trial, known: readonly Target[]): Promise<Found> {
  const { patch, executor, before, after } = trial;
  const edits = testEdits(patch.edits);
  const hasReport = after.tests.length > 0;
  if (edits.length === 0 || (!hasReport && !passed(before))) return { targets: [], remarks: [] };

  const stateBefore = statesIn(before);
  const knownIds = new Set(known.map(({ test }) => test.id));
  const open = after.tests.filter((test) => test.status === 'passed' && !knownIds.has(test.id));
  const reach = touchedTests(edits, 'after', after);
  const likely = open.filter((test) => stateBefore(test) === 'absent' || (reach?.includes(test) ?? known.length === 0));
  if (likely.length === 0 && known.length > 0) return { targets: [], remarks: [] };

  const tree = await withPatchedTests(patch, edits);
  const only = likely.length > 0 && likely.length < open.length ? likely : undefined;
  const run = await executor.check({
    phase: 'new tests, old source',
    side: 'base',
    tree,
    only,
    fresh: mayBeStale(trial),
  });
  const failures = new Map(failuresOf(run).map((failure) => [failure.id, failure]));
  const failing = open.flatMap((test) => {
    const failure = failures.get(test.id);
    return failure?.status === 'failed' ? [{ test, failure, tree, brought: true }] : [];
  });
  // A test that only trips over a name that the patch introduces says nothing about the old behaviour.
  const targets = failing.filter(({ failure }) => !missesWhatIsOnly('after', failure.message ?? '', patch.edits));
  if (targets.length > 0) return { targets, remarks: [] };

  const didNotLoad = failing.length > 0 || failedToBuild(run) || run.tests.some((test) => test.status === 'unloadable');
  if (didNotLoad) return { targets, remarks: [unloadableRemark(run)] };
  if (!hasReport && !passed(run))
    return { targets, command: { run, tree, kind: kindOfFailure(run), brought: true }, remarks: [] };
  return {
    targets,
    remarks: [
      review(
        "The patch's tests also pass without its source change. Add a test that fails on the old code.",
        'no failing test',
      ),
    ],
  };
}

/** A test that failed once by chance would pass after any patch, so one of the failures has to be seen again. */
async function failsAgain({ executor }: Trial, targets: readonly Target[]): Promise<boolean> {
  const [first] = targets;
  if (!first) return true;
  const only = [...new Set(targets.map(({ failure }) => failure))];
  for (let round = 1; round <= CONFIRMATIONS; round++) {
    // The last round is the whole check, for a failure that needs the tests before it.
    const selection = round < CONFIRMATIONS ? only : undefined;
    const run = await executor.check({ phase: 'before, again', side: 'base', tree: first.tree, only: selection });
    if (run.timedOut || only.map(statesIn(run)).some(isFailing)) return true;
  }
  return false;
}

/** The same for a command with no report, where that is cheap. A linter or a compiler does not fail by chance. */
async function commandFailsAgain(
  { executor, patch, before, confirmed, reported }: Trial,
  kind: FailureKind,
): Promise<boolean> {
  const isSure = confirmed || reported?.flaky || isStatic(kind) || before.buildFailed;
  if (isSure || before.timedOut || before.durationMs > SLOW_CHECK_MS) return true;
  for (let round = 0; round < CONFIRMATIONS; round++) {
    if (!passed(await executor.check({ phase: 'before, again', side: 'base', tree: patch.base }))) return true;
  }
  return false;
}

function checkReportedFailure({ before, reported }: Trial): Remark[] {
  if (!reported || reported.failingTests.length === 0) return [];
  const named = before.tests.filter((test) => isNamedIn(test, reported.failingTests));
  if (named.some((test) => isFailing(test.status))) return [];
  if (named.length === 0 && !(reported.kind === 'test' && failedToBuild(before))) return [];
  const seen = named.length > 0 ? 'do not fail here' : `never ran, because ${describeFailure(before)}`;
  return [
    review(
      `Without the patch, the reported tests (${listSome(reported.failingTests)}) ${seen}. What the patch fixes may be another failure.`,
    ),
  ];
}

/** Finds what fails without the patch and passes with it. `getsPast` says that the base's failing command does. */
export async function findEvidence(trial: Trial, getsPast: boolean): Promise<Found> {
  const { patch, before, after, reported } = trial;
  const remarks = checkReportedFailure(trial);
  let old = flipped(trial);
  const isSure = trial.confirmed || old.some(({ failure }) => failure.interrupted);
  if (!isSure && !(await failsAgain(trial, old))) {
    const names = namesOf(old.map(({ test }) => test));
    remarks.push(note(`Flaky at the base, so passing now shows nothing: ${names}.`));
    old = [];
  }
  const kind = reported && reported.kind !== 'unknown' ? reported.kind : kindOfFailure(before, after.tests.length > 0);
  const commandFixed = getsPast && (await commandFailsAgain(trial, kind));
  if (getsPast && !commandFixed) {
    remarks.push(note(`Flaky at the base, so passing now shows nothing: "${oneLine(before.command, 120)}".`));
  }
  const brought = await broughtByPatch(trial, old);
  const command = commandFixed ? { run: before, tree: patch.base, kind } : brought.command;
  // Where the base's own failure is fixed, the patch's tests are a bonus and need not prove anything.
  const isBonus = old.length > 0 || commandFixed;
  remarks.push(...brought.remarks.map((remark) => (isBonus ? note(remark.text) : remark)));
  return { targets: [...old, ...brought.targets], command, remarks };
}
