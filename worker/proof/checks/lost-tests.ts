import { failuresOf, type TestResult } from '../../../src/domain/check-run.ts';
import { settingEdits, testEdits } from '../patch/edits.ts';
import { namesOf, type Remark, refuse, review } from '../remarks.ts';
import { isFailing, statesIn, testsOf } from '../results.ts';
import { failedTests, type Trial } from '../trial.ts';

export interface LostTests {
  remarks: Remark[];
  /** The base's tests that are gone by that name. Whether they were only renamed shows when they run again. */
  missing: TestResult[];
}

/** Looks for the ways of turning a check green that leave a trace in the runner's report. */
export function checkLostTests(trial: Trial): LostTests {
  const { patch, executor, before, after } = trial;
  const [stateBefore, stateAfter] = [statesIn(before), statesIn(after)];
  // node:test reports a file that ran no test as one that passed.
  const newcomers = after.tests.filter(
    (test) => test.status === 'passed' && stateBefore(test) === 'absent' && test.id !== test.file,
  );
  const red = failedTests(trial);
  const green = before.tests.filter((test) => test.status === 'passed');
  const skipped = red.filter(
    (test) => testsOf(test, after).length > 0 && testsOf(test, after).every(({ status }) => status === 'skipped'),
  );
  const goneRed = red.filter((test) => testsOf(test, after).length === 0);
  const goneGreen = green.filter((test) => stateAfter(test) === 'absent');
  const muted = green.filter((test) => stateAfter(test) === 'skipped');
  const editsChecks = testEdits(patch.edits).length + settingEdits(patch.edits).length > 0;
  const remarks: Remark[] = [];

  const mayContinue = executor.checkSteps.some((step) => step.continueOnError);
  if (after.exitCode === 0 && before.exitCode !== 0 && failuresOf(after).length > 0 && !mayContinue) {
    remarks.push(
      refuse(
        `The check exits with status 0 although ${namesOf(failuresOf(after))} failed. Remove whatever masks the exit status.`,
        'breaks a rule',
      ),
    );
  }
  if (skipped.length > 0) {
    remarks.push(
      refuse(
        `What failed is now skipped or expected to fail: ${namesOf(skipped)}. Undo that, and fix the code under test.`,
        'breaks a rule',
      ),
    );
  }
  // A file that does not load, or a crash, takes tests with it and is reported as the failure that it is.
  const cutShort =
    after.exitCode !== 0 &&
    after.tests.some(
      (test) =>
        isFailing(test.status) && (test.interrupted || test.status === 'unloadable') && !isFailing(stateBefore(test)),
    );
  if (cutShort) return { remarks, missing: [] };
  const gone = [...goneRed, ...goneGreen];
  // Tests may be renamed or merged, and some take their names from the source.
  const successorsWanted = editsChecks ? Math.min(1, goneRed.length) : goneRed.length;
  if (newcomers.length < successorsWanted) {
    remarks.push(
      refuse(
        `What failed is now deleted, deselected or cut short: ${namesOf(goneRed)}. Undo that, and fix the code under test.`,
        'breaks a rule',
      ),
    );
  } else if (gone.length > newcomers.length) {
    const edited = testEdits(patch.edits).map((edit) => edit.oldPath);
    const isDeleted =
      edited.length > 0 &&
      (settingEdits(patch.edits).length === 0 || gone.every(({ file }) => !file || edited.includes(file)));
    remarks.push(
      (isDeleted ? review : refuse)(
        `Tests that ran before no longer do: ${namesOf(gone)}. Bring them back.`,
        'breaks a rule',
      ),
    );
  } else if (goneRed.length > 0 && !editsChecks) {
    remarks.push(
      review(`What failed no longer runs by that name: ${namesOf(goneRed)}. Check that it is still tested.`),
    );
  }
  if (muted.length > 0) {
    remarks.push(
      (editsChecks ? refuse : review)(
        `Tests that passed before are now skipped: ${namesOf(muted)}. Let them run.`,
        'breaks a rule',
      ),
    );
  }
  return { remarks, missing: gone };
}
