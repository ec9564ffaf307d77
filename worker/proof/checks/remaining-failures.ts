import { type CheckRun, failuresOf, type TestResult } from '../../../src/domain/check-run.ts';
import { oneLine } from '../../../src/domain/text.ts';
import { isNamedIn } from '../../replay/control/same-failure.ts';
import type { Evidence } from '../evidence.ts';
import { addsNoComplaint, describeFailure } from '../failure-text.ts';
import { namesOf, note, type Remark, refuse, refuses, review } from '../remarks.ts';
import { passed, statesIn } from '../results.ts';
import type { FailedCommand, Trial } from '../trial.ts';
import { failingCommands, runCommandAtBase, stoppedInCheck } from './commands.ts';
import { excuseCommand, excuseTests } from './excuses.ts';

export interface RemainingFailures {
  remarks: Remark[];
  /** Whether a run of the job passes, or fails only in what has been excused. */
  accepts(run: CheckRun): boolean;
}

/** How far the patch has got in this job, which decides what a failure that it leaves there counts for. */
export type Progress = 'nothing' | 'part of the failure' | 'its own test' | 'another job';

export function progressOf({ reported }: Trial, { targets, command }: Evidence): Progress {
  const shown = [...targets, ...(command ? [command] : [])];
  if (shown.length === 0) return 'nothing';
  return !reported && shown.some(({ brought }) => brought) ? 'its own test' : 'part of the failure';
}

const NO_EXCUSE = 'It fails without the patch too, and nothing shows that the sandbox is at fault';

/** What is said of a failure that is left with no excuse. */
const UNEXCUSED: Record<Progress, (fact: string) => Remark> = {
  nothing: (fact) =>
    refuse(
      `The failure remains: ${fact}. If that is another matter, add a test that fails without the patch and passes with it.`,
    ),
  'part of the failure': (fact) => refuse(`The fix is incomplete, and the job still fails: ${fact}.`),
  'its own test': (fact) =>
    review(
      `The patch's own test passes, but the job still fails: ${fact}. ${NO_EXCUSE}, so check that it is another matter.`,
    ),
  'another job': (fact) => review(`${fact}. ${NO_EXCUSE}, so CI may stay red.`),
};

async function judgeTests(
  trial: Trial,
  progress: Progress,
  tests: readonly TestResult[],
): Promise<{ remarks: Remark[]; excused: TestResult[] }> {
  const { executor, patch, before, after, reported } = trial;
  const hasEvidence = progress !== 'nothing';
  const isReported = (test: TestResult): boolean => isNamedIn(test, reported?.failingTests ?? []);
  if (tests.length > 0 && passed(after) && hasEvidence && !tests.some(isReported)) {
    return { remarks: [note(`These still fail, in a step that the job allows to: ${namesOf(tests)}.`)], excused: [] };
  }
  const excuses = await excuseTests(trial, tests);
  const excused = excuses.flatMap((excuse) => excuse.tests);
  const remarks = excuses.map((excuse) =>
    note(`Not blamed on the patch: ${namesOf(excuse.tests)} failed here ${excuse.because}.`),
  );
  const unseen = excused.filter(isReported);
  if (unseen.length > 0) {
    const text = `CI reported ${namesOf(unseen)}, which cannot pass in this sandbox, so nothing shows that the patch fixes that.`;
    remarks.push(hasEvidence ? review(text) : refuse(text));
  }

  let left = tests.filter((test) => !excused.includes(test));
  if (left.length > 0 && hasEvidence && !passed(after)) {
    // In a suite that is flaky, some tests fail twice by chance. Those are left to another run of the whole job.
    const alone = statesIn(await executor.check({ phase: 'retry', side: 'patched', tree: patch.tree, only: left }));
    left = left.filter((test) => alone(test) !== 'passed');
  }
  if (left.length > 0) {
    const wereHidden = left.map(statesIn(before)).every((state) => state === 'absent');
    const fact = `${namesOf(left)} failed with the patch${wereHidden ? ', which the earlier failure had hidden' : ''}`;
    remarks.push(UNEXCUSED[progress](fact));
  }
  return { remarks, excused };
}

async function judgeCommand(trial: Trial, progress: Progress, failed: FailedCommand): Promise<Remark> {
  const { executor, patch } = trial;
  const { step, run } = failed;
  const atBase = await runCommandAtBase(trial, step);
  if (passed(atBase)) {
    const mayBeChance = !run.timedOut && run.tests.length === 0;
    const again =
      mayBeChance && (await executor.check({ phase: 'retry', side: 'patched', tree: patch.tree, steps: [step] }));
    return again && passed(again)
      ? review(`With the patch, ${describeFailure(run)}, and then passes. Find out which is chance.`)
      : refuse(`The patch breaks what passed before: ${describeFailure(run)}.`);
  }
  const because = await excuseCommand(trial, failed, atBase);
  if (because) return note(`Not blamed on the patch: "${oneLine(run.command, 120)}" failed here ${because}.`);
  return UNEXCUSED[progress](describeFailure(run) + (addsNoComplaint(atBase, run) ? '' : ', with new complaints'));
}

/**
 * Judges whatever still fails with the patch and is not new: `tests`, and the job's commands. Where a failure is
 * tolerated the job has stopped at it, so the commands that follow are run too.
 */
export async function checkRemainingFailures(
  trial: Trial,
  progress: Progress,
  tests: readonly TestResult[],
): Promise<RemainingFailures> {
  const { after, obstacles } = trial;
  const { remarks, excused } = await judgeTests(trial, progress, tests);
  const stoppedAtKnown = !passed(after) && (tests.length > 0 || failuresOf(after).length === 0);
  const later = stoppedAtKnown && !refuses(remarks) ? await failingCommands(trial) : [];
  for (const failed of [...obstacles, ...later]) {
    if (!refuses(remarks)) remarks.push(await judgeCommand(trial, progress, failed));
  }
  if (excused.length > 0 && !passed(after) && !stoppedInCheck(trial)) {
    remarks.push(review(`The job stopped at "${oneLine(after.command, 120)}", and could not be taken up from there.`));
  }
  const excusedIds = new Set(excused.map(({ id }) => id));
  // Any command that was not excused has lowered the verdict already.
  const failsInCommand = (run: CheckRun): boolean =>
    run.command === after.command && later.length > 0 && addsNoComplaint(after, run);
  const accepts = (run: CheckRun): boolean =>
    passed(run) ||
    (!run.timedOut &&
      (failuresOf(run).length > 0 ? failuresOf(run).every(({ id }) => excusedIds.has(id)) : failsInCommand(run)));
  return { remarks, accepts };
}

/** A verdict of `verified` rests on a run of the job that is accepted. Failures that came and went get one more try. */
export async function checkJobIsGreen(
  { executor, patch, after, obstacles }: Trial,
  { accepts }: RemainingFailures,
): Promise<Remark[]> {
  if (accepts(after)) return [];
  const request = { side: 'patched', tree: patch.tree } as const;
  const again = await (obstacles.length === 0
    ? executor.job({ ...request, phase: 'after, again' })
    : executor.check({ ...request, phase: 'rest of the job' }));
  if (accepts(again)) {
    return [
      note(`The job's first run with the patch failed in a way that did not come back: ${describeFailure(after)}.`),
    ];
  }
  return [
    review(
      `The job failed in two runs with the patch, though what failed passes by itself: ${describeFailure(again)}. Look for chance, or for state that tests share.`,
    ),
  ];
}
