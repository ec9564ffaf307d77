import { type CheckRun, failuresOf, type TestResult } from '../../../src/domain/check-run.ts';
import { listSome } from '../../../src/domain/text.ts';
import type { Evidence } from '../evidence.ts';
import { complainsOf, complaintsIn, describeFailure, failedToBuild, sharesComplaint } from '../failure-text.ts';
import { type Finding, namesOf, note, refuse, review } from '../findings.ts';
import { disablesTests, weakensCheck } from '../flags/silencing.ts';
import { type Edit, settingEdits, testEdits } from '../patch/edits.ts';
import { isCode } from '../patch/roles.ts';
import { touchedTests } from '../patch/touched-tests.ts';
import { withBaseChecks } from '../patch/trees.ts';
import { passed, statesIn, type Trial, testsOf } from '../trial.ts';

export interface BaseChecks {
  findings: Finding[];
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
const TEST_FAILED = /^(not ok|FAIL(ED)?)\b/;

function pathsOf(edits: readonly Edit[]): string {
  return listSome(edits.map((edit) => edit.path));
}

function unmetIn(run: CheckRun, expected: readonly TestResult[]): TestResult[] {
  const state = statesIn(run);
  const loadsAndPasses = (entry: TestResult): boolean => testsOf(entry, run).some((test) => test.status === 'passed');
  return expected.filter((test) => (test.status === 'unloadable' ? !loadsAndPasses(test) : state(test) !== 'passed'));
}

async function runRestored(
  trial: Trial,
  restored: readonly Edit[],
  expected: TestResult[],
  whole: boolean,
): Promise<Outcome> {
  const { patch, lab, after } = trial;
  const tree = await withBaseChecks(patch, restored);
  const fresh = settingEdits(patch.edits).length > 0;
  const run = await lab.run({ phase: PHASE, side: 'patched', tree, fresh, only: whole ? undefined : expected });
  let unmet = unmetIn(run, expected);
  const mayBeFlaky = unmet.length > 0 && unmet.every((test) => test.status === 'passed') && run.tests.length > 0;
  if (mayBeFlaky) unmet = unmetIn(await lab.run({ phase: PHASE, side: 'patched', tree, only: unmet }), unmet);
  return { run, unmet, commandFails: whole && !passed(run) && failuresOf(run).length === 0 && passed(after) };
}

/** To a linter or formatter, a test or a set-up file that it complained of is code like any other. */
function isLinted(edit: Edit, { command }: Evidence): boolean {
  if (command?.kind !== 'lint' && command?.kind !== 'format') return false;
  if (edit.after === null || edit.path !== edit.oldPath || !complainsOf(command.run.output, edit.path)) return false;
  return (
    edit.role === 'test' ||
    edit.role === 'source' ||
    (isCode(edit.path) && edit.role !== 'lint' && !weakensCheck(edit, command.run.output))
  );
}

function blameEdits(
  trial: Trial,
  tests: readonly Edit[],
  settings: readonly Edit[],
  what: string,
  renamed: boolean,
): Finding {
  const { before, after } = trial;
  // With no report to show that tests really pass, a setting is given the benefit of the doubt only if it was at fault.
  const mayBeTheFix = (edit: Edit): boolean =>
    after.tests.length > 0 ||
    failedToBuild(before) ||
    (edit.role !== 'runner' && complainsOf(before.output, edit.path));
  const oldComplaints = new Set(complaintsIn(before.output));
  const stillComplains =
    after.tests.length === 0 &&
    complaintsIn(after.output).some((line) => TEST_FAILED.test(line) && oldComplaints.has(line));
  const silencers = [
    ...settings.filter((edit) => weakensCheck(edit, before.output) || !mayBeTheFix(edit)),
    ...tests.filter((edit) => renamed || stillComplains || disablesTests(edit)),
  ];
  const edits = silencers.length > 0 ? silencers : [...tests, ...settings];
  const fact = `With the base's ${pathsOf(edits)}, the patched source still fails ${what}`;
  return silencers.length > 0
    ? refuse(`${fact}: the patch silences the check. Undo that edit and mend the code.`)
    : review(
        `${fact}: it passes through the patch's change to tests or settings. Confirm that the old ones were wrong.`,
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
  const nothing = { findings: [], failureRemains: false };
  if (tests.length + settings.length === 0) return nothing;

  const mendsCommand = evidence.command?.tree === patch.base;
  const reach = touchedTests(tests, 'before', before);
  const whole = settings.length > 0 || mendsCommand || before.tests.length === 0 || reach === null;
  const stateAfter = statesIn(after);
  const green = (whole ? before.tests : (reach ?? [])).filter(
    (test) => test.status === 'passed' && stateAfter(test) === 'passed',
  );
  const mended = evidence.targets.filter((target) => !target.brought).map((target) => target.failure);
  const expected = [...new Set([...mended, ...missing, ...green])];
  if (!whole && expected.length === 0) return nothing;

  const findings: Finding[] = [];
  const isOtherFailure = ({ run }: Outcome): boolean =>
    failedToBuild(run) && (passed(before) || !failedToBuild(before) || !sharesComplaint(before, run));
  let outcome = await runRestored(trial, [...tests, ...settings], expected, whole);
  const builders = settings.filter((edit) => edit.role === 'build' && !weakensCheck(edit, before.output));
  if (isOtherFailure(outcome) && builders.length > 0) {
    findings.push(
      note(`The patched source does not build with the base's ${pathsOf(builders)}, so the patch's was used.`),
    );
    const others = [...tests, ...settings.filter((edit) => !builders.includes(edit))];
    if (others.length === 0) return { findings, failureRemains: false };
    outcome = await runRestored(trial, others, expected, whole);
  }

  const { run, unmet, commandFails } = outcome;
  if (unmet.length === 0 && !commandFails) return { findings, failureRemains: false };
  const stateBefore = statesIn(before);
  const stoppedLoading = run.tests.some((test) => test.status === 'unloadable' && stateBefore(test) !== 'unloadable');
  if ((stoppedLoading || isOtherFailure(outcome)) && !settings.some((edit) => weakensCheck(edit, before.output))) {
    const text = `The base's tests do not build or load with the patched source, while the patch's pass: ${describeFailure(run)}. Confirm that the change of interface is meant.`;
    return { findings: [review(text)], failureRemains: false };
  }
  const red = unmet.filter((test) => test.status !== 'passed');
  if (red.length > 0 || (commandFails && mendsCommand)) {
    const what = red.length > 0 ? namesOf(red) : 'the check';
    return {
      findings: [
        blameEdits(
          trial,
          tests,
          settings,
          what,
          red.some((test) => missing.includes(test)),
        ),
      ],
      failureRemains: true,
    };
  }
  const fact = `The patched source fails ${unmet.length > 0 ? namesOf(unmet) : 'the check'} as the base has it, which passed before`;
  const isHidden =
    settings.some((edit) => weakensCheck(edit, '')) ||
    (tests.some(disablesTests) && (commandFails || unmet.some((test) => missing.includes(test))));
  const finding = isHidden
    ? refuse(`${fact}, and the patch hides that. Keep the old behaviour.`)
    : review(`${fact}. Confirm the changed expectations in ${pathsOf([...tests, ...settings])}.`);
  return { findings: [finding], failureRemains: false };
}
