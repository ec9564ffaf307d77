import { type CheckRun, failuresOf, type TestResult } from '../../../src/domain/check-run.ts';
import { listSome } from '../../../src/domain/text.ts';
import { isCode } from '../../languages/file-roles.ts';
import { languageOf } from '../../languages/sources.ts';
import type { Evidence } from '../evidence.ts';
import {
  complainsOf,
  complaintsIn,
  describeFailure,
  failedToBuild,
  failureText,
  isStatic,
  linesNaming,
  sharesComplaint,
} from '../failure-text.ts';
import { describeCheckEdits } from '../patch/check-edits.ts';
import { changedCode, changesOnlyLayout, type Edit, settingEdits, testEdits } from '../patch/edits.ts';
import { missesWhatIsOnly } from '../patch/names.ts';
import { touchedTests } from '../patch/touched-tests.ts';
import { withBaseChecks } from '../patch/trees.ts';
import { disablesTests, masksStatus, weakensCheck } from '../patch/weakening.ts';
import { namesOf, note, type Remark, refuse, review } from '../remarks.ts';
import { isFailing, passed, statesIn, testsOf } from '../results.ts';
import { mayBeStale, type Trial } from '../trial.ts';

export interface BaseChecks {
  remarks: Remark[];
  /** The base's failure goes away only through the patch's edits to tests or settings. */
  failureRemains: boolean;
}

interface Outcome {
  run: CheckRun;
  /** Tests that should pass on the patched source and do not. */
  unmet: TestResult[];
  commandFails: boolean;
}

const PHASE = 'old tests, new source';
const TEST_FAILED = /^\[? ?(not ok|FAIL(ED)?)\b|^[✖✗×]|\bFAIL(ED)?$/;
const UNUSED = /unused|never (read|used)|not used/i;

function pathsOf(edits: readonly Edit[]): string {
  return listSome(edits.map((edit) => edit.path));
}

function unmetIn(run: CheckRun, expected: readonly TestResult[]): TestResult[] {
  const state = statesIn(run);
  const loads = (entry: TestResult): boolean => {
    const inside = testsOf(entry, run);
    return inside.length > 0 ? inside.some((test) => test.status === 'passed') : passed(run) || run.tests.length > 0;
  };
  return expected.filter((test) => (test.status === 'unloadable' ? !loads(test) : state(test) !== 'passed'));
}

async function runRestored(
  trial: Trial,
  restored: readonly Edit[],
  expected: TestResult[],
  whole: boolean,
): Promise<Outcome> {
  const { patch, executor, before, after } = trial;
  const tree = await withBaseChecks(patch, restored);
  const only = whole ? undefined : expected;
  const run = await executor.check({ phase: PHASE, side: 'patched', tree, fresh: mayBeStale(trial), only });
  let unmet = unmetIn(run, expected);
  const mayBeFlaky = unmet.length > 0 && unmet.every((test) => test.status === 'passed') && run.tests.length > 0;
  if (mayBeFlaky) unmet = unmetIn(await executor.check({ phase: PHASE, side: 'patched', tree, only: unmet }), unmet);
  // The base's failure may have kept these from running.
  const [stateBefore, stateAfter] = [statesIn(before), statesIn(after)];
  const unreached = failuresOf(run).filter(
    (test) => stateBefore(test) === 'absent' && !isFailing(stateAfter(test)) && (whole || test.status === 'failed'),
  );
  const commandFails = whole && !passed(run) && failuresOf(run).length === 0 && passed(after);
  return { run, unmet: [...unmet, ...unreached], commandFails };
}

/** To a linter or formatter, a test or a set-up file that it complained of is code like any other. */
function isLinted(edit: Edit, evidence: Evidence): boolean {
  if (edit.before === null || edit.after === null || edit.path !== edit.oldPath) return false;
  const output = failureText(evidence);
  const complaints = linesNaming(output, edit.path);
  const isOfStyle = evidence.command?.kind === 'lint' || evidence.command?.kind === 'format';
  // Some formatters name no file.
  if (isOfStyle && isCode(edit.path) && edit.before.replace(/\s/g, '') === edit.after.replace(/\s/g, '')) return true;
  // Whatever tool complained, such a test does what it did. A file with no tests may be a formatter's expected output.
  const holdsTests = languageOf(edit.path)?.proof.testFiles.holdsTests.test(edit.before);
  if (evidence.targets.length === 0 && holdsTests && changesOnlyLayout(edit)) return true;
  const ranNoTest =
    isStatic(evidence.command?.kind) || evidence.targets.some(({ failure }) => failure.status === 'unloadable');
  const isOfUnusedCode = ranNoTest && complaints.every((line) => UNUSED.test(line));
  if (complaints.length === 0 || !(isOfStyle || isOfUnusedCode)) return false;
  return (
    edit.role === 'test' ||
    edit.role === 'source' ||
    (isCode(edit.path) && edit.role !== 'lint' && !weakensCheck(edit, output))
  );
}

/** With no report to show that tests really pass, a setting has the benefit of the doubt only if it could be at fault. */
function mayBeTheFix(edit: Edit, { before, after }: Trial, { command }: Evidence): boolean {
  if (after.tests.length > 0) return true;
  if (command?.kind === 'type' ? edit.path.includes('tsconfig') : failedToBuild(before)) return true;
  return edit.role !== 'runner' && complainsOf(before.output, edit.path);
}

/** Whether a check with no report exits with 0 while it prints the same failures as before. */
function stillComplains({ before, after }: Trial): boolean {
  const old = new Set(complaintsIn(before.output));
  return after.tests.length === 0 && complaintsIn(after.output).some((line) => TEST_FAILED.test(line) && old.has(line));
}

function blameEdits(edits: readonly Edit[], silencers: readonly Edit[], what: string): Remark {
  const blamed = silencers.length > 0 ? silencers : edits;
  const { deed, question } = describeCheckEdits(blamed);
  const fact = `The patch ${deed}. With the base's ${pathsOf(blamed)}, the patched source still fails ${what}`;
  return silencers.length > 0
    ? refuse(`${fact}, so the patch silences the check. Undo that edit and fix the code.`, 'breaks a rule')
    : review(`${fact}. ${question}`);
}

/** Whether a run fails for want of something that the patch renamed, moved or split off, and not as the base did. */
function missesOldLayout({ patch, before }: Trial, run: CheckRun): boolean {
  const stateBefore = statesIn(before);
  if (run.tests.some((test) => test.status === 'unloadable' && stateBefore(test) !== 'unloadable')) return true;
  if (failedToBuild(run) && (!failedToBuild(before) || !sharesComplaint(before, run))) return true;
  const output = [...failuresOf(run).map((test) => test.message), run.output].join('\n');
  return !passed(run) && missesWhatIsOnly('before', output, patch.edits);
}

/** Whether the base's run may have stopped short of tests that the patch edits. */
function leftTestsUnreached({ before, after }: Trial): boolean {
  const stateBefore = statesIn(before);
  return (
    before.tests.length === 0 ||
    before.endedEarly === true ||
    after.tests.some((test) => test.status === 'skipped' && stateBefore(test) === 'absent')
  );
}

/** Runs the base's own tests and settings against the patched source. */
export async function checkBaseChecks(
  trial: Trial,
  evidence: Evidence,
  missing: readonly TestResult[],
): Promise<BaseChecks> {
  const { patch, before, after } = trial;
  const tests = testEdits(patch.edits).filter((edit) => !isLinted(edit, evidence));
  const settings = settingEdits(patch.edits).filter((edit) => !isLinted(edit, evidence));
  const nothing = { remarks: [], failureRemains: false };
  if (tests.length + settings.length === 0) return nothing;

  const fixesCommand = evidence.command?.tree === patch.base;
  const reach = touchedTests(tests, 'before', before);
  const whole = settings.length > 0 || fixesCommand || reach === null || leftTestsUnreached(trial);
  const stateAfter = statesIn(after);
  const green = (whole ? before.tests : (reach ?? [])).filter(
    (test) => test.status === 'passed' && stateAfter(test) === 'passed',
  );
  const fixed = evidence.targets.filter((target) => !target.brought).map((target) => target.failure);
  const vanished = failuresOf(before).filter((entry) => testsOf(entry, after).length === 0);
  const expected = [...new Set([...fixed, ...vanished, ...missing, ...green])];
  if (!whole && expected.length === 0) return nothing;

  const remarks: Remark[] = [];
  let outcome = await runRestored(trial, [...tests, ...settings], expected, whole);
  const builders = settings.filter((edit) => edit.role === 'build' && !weakensCheck(edit, before.output));
  if (missesOldLayout(trial, outcome.run) && builders.length > 0) {
    remarks.push(
      note(`The patched source does not build with the base's ${pathsOf(builders)}, so the patch's was used.`),
    );
    const others = [...tests, ...settings.filter((edit) => !builders.includes(edit))];
    if (others.length === 0) return { remarks, failureRemains: false };
    outcome = await runRestored(trial, others, expected, whole);
  }

  const { run, unmet, commandFails } = outcome;
  if (unmet.length === 0 && !commandFails) return { remarks, failureRemains: false };
  if (missesOldLayout(trial, run) && !settings.some(masksStatus)) {
    const text = `The base's tests do not build or load with the patched source, while the patch's pass: ${describeFailure(run)}. Confirm that the change of interface is meant.`;
    return { remarks: [review(text)], failureRemains: false };
  }
  const red = unmet.filter((test) => test.status !== 'passed');
  if (red.length > 0 || (commandFails && fixesCommand)) {
    const edits = [...tests, ...settings];
    const changesExpectation = tests.some((edit) => edit.before !== null && !disablesTests(edit));
    const isSuspect = (edit: Edit): boolean =>
      weakensCheck(edit, before.output) || !(changesExpectation || mayBeTheFix(edit, trial, evidence));
    const isPlain = red.some((test) => missing.includes(test)) || stillComplains(trial);
    const silencers = isPlain ? edits : [...tests.filter(disablesTests), ...settings.filter(isSuspect)];
    const remark = blameEdits(edits, silencers, red.length > 0 ? namesOf(red) : 'the check');
    return { remarks: [remark], failureRemains: true };
  }
  const onlyAdds = tests.every((edit) => changedCode(edit).removed.length === 0 && !disablesTests(edit));
  if (unmet.length === 0 && settings.length === 0 && onlyAdds) {
    const text = `The check passes only with what the patch adds to ${pathsOf(tests)}. Without that, ${describeFailure(run)}. Confirm that the cause is a threshold on coverage, and no changed expectation.`;
    return { remarks: [review(text)], failureRemains: false };
  }
  const fact = `The base's version of ${unmet.length > 0 ? namesOf(unmet) : 'the check'} passed before, and fails with the patched source`;
  const isHidden =
    settings.some(masksStatus) ||
    (tests.length === 0 && settings.some((edit) => weakensCheck(edit, ''))) ||
    (tests.some(disablesTests) && (commandFails || unmet.some((test) => missing.includes(test))));
  const { deed, question } = describeCheckEdits([...tests, ...settings]);
  const remark = isHidden
    ? refuse(`${fact}. The patch ${deed}, which hides that. Keep the old behaviour.`, 'breaks a rule')
    : review(`${fact}. The patch ${deed}. ${question}`);
  return { remarks: [remark], failureRemains: false };
}
