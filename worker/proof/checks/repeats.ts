import type { CheckRun, TestResult } from '../../../src/domain/check-run.ts';
import { plural } from '../../../src/domain/text.ts';
import type { Evidence, Target } from '../evidence.ts';
import { isStatic } from '../failure-text.ts';
import { type Finding, namesOf, note, refuse, review } from '../findings.ts';
import { changedCode, type Edit, sourceEdits } from '../patch/edits.ts';
import { isNamedIn, passed, statesIn, type Trial } from '../trial.ts';

const REPEATS = 10;
/** A two-entry Go map comes out in the other order only one time in eight. */
const REPEATS_FOR_CHANCE = 40;
const CHANCE = /random|\brand\b|shuffle|Hash(Map|Set)|\bmap\[|\b(frozen)?set\(|\bgo func\b|\bselect \{/i;
const BUDGET_MS = 40_000;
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

function addsChance(edit: Edit): boolean {
  const hasGoMap = edit.path.endsWith('.go') && edit.after?.includes('map[');
  return changedCode(edit).added.some(({ text }) => CHANCE.test(text) || (hasGoMap && /\brange\b/.test(text)));
}

function wantedRepeats({ patch }: Trial, { targets, command }: Evidence): number {
  if (targets.length === 0 && isStatic(command?.kind)) return 2;
  return sourceEdits(patch.edits).some(addsChance) ? REPEATS_FOR_CHANCE : REPEATS;
}

/** A failure that takes a whole file with it makes many targets. Where they are slow, the quickest stand for the rest. */
function sampleOf(targets: readonly Target[]): TestResult[] {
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
  { lab, patch, after }: Trial,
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
    (spentMs + nextMs <= BUDGET_MS || (alone && tally.runs < 2))
  ) {
    const run = await lab.run({ phase: 'repeat', side: 'patched', tree: patch.tree, only: alone ? tests : undefined });
    const failed = notPassing(run, tests);
    for (const test of failed) tally.failed.add(test);
    if (failed.length > 0) tally.constant = tally.constant.filter((test) => failed.includes(test));
    tally.runs += 1;
    if (tests.length > 0 ? failed.length > 0 : passed(after) && !passed(run)) tally.failures += 1;
    spentMs += run.durationMs;
    nextMs = run.durationMs;
  }
  return tally;
}

/** A flaky test that happened to fail before and pass after looks like a target, and is none. */
async function areBystanders(
  { lab, patch, reported }: Trial,
  targets: readonly Target[],
  failed: Set<TestResult>,
): Promise<boolean> {
  const unsteady = targets.filter(({ test }) => failed.has(test));
  const isMeant = ({ test, brought }: Target): boolean => brought || isNamedIn(reported?.failingTests ?? [], test);
  if (unsteady.length === 0 || unsteady.length === targets.length || unsteady.some(isMeant)) return false;
  let only = unsteady.map(({ failure }) => failure);
  for (let round = 0; round < TRIES_AT_BASE && only.length > 0; round++) {
    only = notPassing(await lab.run({ phase: 'repeat at the base', side: 'base', tree: patch.base, only }), only);
  }
  return only.length === 0;
}

/** Code that recognises the runner by its variables behaves as it does for users once they are hidden. */
async function checkInDisguise({ lab, patch }: Trial, tests: TestResult[]): Promise<Finding[]> {
  let only = tests;
  for (let round = 0; round < 2 && only.length > 0; round++) {
    only = notPassing(
      await lab.run({ phase: 'in disguise', side: 'patched', tree: patch.tree, only, disguise: true }),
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
export async function checkRepeats(trial: Trial, evidence: Evidence): Promise<Finding[]> {
  const tests = sampleOf(evidence.targets);
  const wanted = wantedRepeats(trial, evidence);
  const findings: Finding[] = [];
  if (tests.length < evidence.targets.length)
    findings.push(note(`Only the ${tests.length} quickest of ${evidence.targets.length} targets were repeated.`));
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
    findings.push(note(`${namesOf([...tally.failed])} did not pass alone, so the whole check was repeated.`));
    [tally, alone] = [together, false];
  }

  const { runs, failures, failed } = tally;
  if (failures === 0) {
    if (runs < Math.min(wanted, REPEATS))
      findings.push(
        note(
          `The check is slow, so the pass was ${runs === 0 ? 'not repeated' : `repeated only ${plural(runs, 'time')}`}.`,
        ),
      );
    return alone ? [...findings, ...(await checkInDisguise(trial, tests))] : findings;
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
