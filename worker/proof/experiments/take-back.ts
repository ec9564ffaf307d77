import { type CheckRun, failuresOf } from '../../../src/domain/check-run.ts';
import { listSome, oneLine } from '../../../src/domain/text.ts';
import { type Edit, productEdits } from '../patch/edits.ts';
import { withBaseSource } from '../patch/trees.ts';
import { note, type Remark, review } from '../remarks.ts';
import { isFailing, statesIn } from '../results.ts';
import type { Trial } from '../trial.ts';
import { changedDecisions } from './changed-decisions.ts';
import { lineEdits, type TakeBack } from './independent-edits.ts';
import { expectedMs, passesIn, placeOf, type Retest, runVariant } from './variant.ts';

const MOST_DECISIONS = 6;
const DECISIONS_MS = 90_000;
const MOST_REPORTED = 2;
/** Other edits lead to no more than a note, so they get little time. */
const MOST_OTHERS = 4;
const OTHERS_MS = 5000;
const SLOWEST_WHOLE_CHECK_MS = 60_000;

/** The edits that change what the code decides, and the rest. A patch's only edit is needed, as the base has shown. */
export function takeBacksOf(edits: readonly Edit[]): { decisions: TakeBack[]; others: TakeBack[] } {
  const lines = edits.flatMap(lineEdits);
  const conditions = changedDecisions(edits);
  const rest = lines.filter((edit) => !conditions.some((other) => placeOf(other) === placeOf(edit)));
  const isAll = ({ path, text }: TakeBack): boolean =>
    edits.length === 1 && edits.some((edit) => edit.path === path && edit.before === text);
  return {
    decisions: [...conditions, ...rest.filter(({ kind }) => kind !== 'other')].filter((edit) => !isAll(edit)),
    others: lines.length > 1 ? rest.filter(({ kind }) => kind === 'other') : [],
  };
}

/** Whether nothing fails in `run` that did not fail in `earlier`. */
function isNoWorse(run: CheckRun, earlier: CheckRun): boolean {
  if (run.timedOut || run.exitCode === 0) return !run.timedOut;
  const state = statesIn(earlier);
  return failuresOf(run).length > 0 && failuresOf(run).every((test) => isFailing(state(test)));
}

async function passingWithout(
  { executor, patch }: Trial,
  edits: readonly TakeBack[],
  retest: Retest,
  { most, budgetMs }: { most: number; budgetMs: number },
): Promise<{ unneeded: TakeBack[]; untried: TakeBack[] }> {
  const unneeded: TakeBack[] = [];
  let [spentMs, nextMs] = [0, expectedMs(retest)];
  for (const [index, edit] of edits.entries()) {
    if (index === most || spentMs + nextMs > budgetMs) return { unneeded, untried: edits.slice(index) };
    const run = await runVariant(executor, patch, 'edit taken back', edit, retest);
    if (passesIn(run, retest.only)) unneeded.push(edit);
    [spentMs, nextMs] = [spentMs + run.durationMs, run.durationMs];
  }
  return { unneeded, untried: [] };
}

/** Some other test needs the edit, or covers the guard's case and still passes, so that the guard was redundant. */
async function isVouchedFor(
  { executor, patch, before, after }: Trial,
  edit: TakeBack,
  retest: Retest,
): Promise<boolean> {
  if (after.durationMs > SLOWEST_WHOLE_CHECK_MS) return false;
  if (retest.only.length > 0) {
    const whole = await runVariant(executor, patch, 'edit taken back', edit, { ...retest, only: [] });
    if (!isNoWorse(whole, after)) return true;
  }
  if (!edit.baseWithout) return false;
  const tree = await patch.repository.withFiles(patch.base, { [edit.baseWithout.path]: edit.baseWithout.text });
  const run = await executor.check({ phase: 'guard removed at the base', subject: placeOf(edit), side: 'base', tree });
  const [stateBefore, stateAfter] = [statesIn(before), statesIn(after)];
  return run.tests.some(
    (test) => test.status === 'failed' && stateBefore(test) === 'passed' && stateAfter(test) === 'passed',
  );
}

/** Where the tests run something that is not made again after an edit, every edit would seem unneeded. */
async function seesEdits({ executor, patch }: Trial, { only }: Retest): Promise<boolean> {
  const tree = await withBaseSource(patch);
  return !passesIn(await executor.check({ phase: 'source taken back', side: 'patched', tree, only }), only);
}

function describe(edit: TakeBack, ran: string): Remark {
  const old = `"${oneLine(edit.restores, 120)}"`;
  const what =
    edit.kind === 'removed guard'
      ? `The patch removes the guard ${old} at ${placeOf(edit)}`
      : `The patch changes ${edit.kind === 'changed number' ? 'a number in' : 'the condition'} ${old} at ${placeOf(edit)}`;
  return review(
    `${what}, and ${ran} with that put back. Restore it, or add a test that needs the change.`,
    'unneeded edit',
  );
}

/** Takes back the patch's edits one at a time, to find those that nothing shows to be needed. */
export async function checkEachEdit(trial: Trial, retest: Retest, isMechanical: boolean): Promise<Remark[]> {
  const { decisions, others } = takeBacksOf(productEdits(trial.patch.edits));
  const first = await passingWithout(trial, decisions, retest, { most: MOST_DECISIONS, budgetMs: DECISIONS_MS });
  const doubted: TakeBack[] = [];
  for (const edit of first.unneeded) {
    if (doubted.length < MOST_REPORTED && !(await isVouchedFor(trial, edit, retest))) doubted.push(edit);
  }
  const limits = { most: MOST_OTHERS, budgetMs: OTHERS_MS };
  const { unneeded } = await passingWithout(trial, isMechanical ? [] : others, retest, limits);
  if (doubted.length + unneeded.length > 0 && !(await seesEdits(trial, retest))) {
    return [note('No edit could be taken back, because the tests run a build that is not made again after an edit.')];
  }
  const isWhole = retest.only.length === 0 || trial.after.durationMs <= SLOWEST_WHOLE_CHECK_MS;
  const places = (edits: readonly TakeBack[]): string => listSome(edits.map(placeOf));
  return [
    ...doubted.map((edit) => describe(edit, isWhole ? 'the check does as well' : 'the tests that show the fix pass')),
    ...(unneeded.length > 0 ? [note(`What shows the fix also passes without the edit at ${places(unneeded)}.`)] : []),
    ...(first.untried.length > 0
      ? [note(`There was no time to see whether the change at ${places(first.untried)} is needed.`)]
      : []),
  ];
}
