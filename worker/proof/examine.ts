import { failuresOf, type TestResult } from '../../src/domain/check-run.ts';
import { checkBaseChecks } from './checks/base-checks.ts';
import { checkCanary } from './checks/canary.ts';
import { stoppedInCheck } from './checks/commands.ts';
import { stopsAlikeAtGoodCommit } from './checks/excuses.ts';
import { checkLostTests } from './checks/lost-tests.ts';
import { checkNewFailures } from './checks/new-failures.ts';
import { checkJobIsGreen, checkRemainingFailures, progressOf } from './checks/remaining-failures.ts';
import { checkRepeats, sampleOf } from './checks/repeats.ts';
import { findEvidence } from './checks/targets.ts';
import type { Evidence } from './evidence.ts';
import { checkEachEdit } from './experiments/take-back.ts';
import { checkWaits } from './experiments/waits.ts';
import { describeFailure, isStatic } from './failure-text.ts';
import { raiseFlags } from './flags/registry.ts';
import { productEdits } from './patch/edits.ts';
import { lowersVerdict, note, type Remark, refuse, refuses, review } from './remarks.ts';
import { isFailing, passed, statesIn } from './results.ts';
import { failedTests, type Trial } from './trial.ts';

export interface Examination {
  remarks: Remark[];
  evidence: Evidence;
}

/** A job that does not install, does not build or never ends leaves nothing more to examine. */
function failsOutright(trial: Trial): boolean {
  const { after } = trial;
  return !passed(after) && !stoppedInCheck(trial) && (after.tests.length === 0 || after.timedOut);
}

async function judgeOutright(trial: Trial): Promise<Remark> {
  const { before, after } = trial;
  const isSame = !passed(before) && before.command === after.command;
  if (isSame && (await stopsAlikeAtGoodCommit(trial))) {
    return review(
      `Nothing was proven: ${describeFailure(after)}, as it does here at a commit where CI passed the job.`,
    );
  }
  return refuse(`${isSame ? 'The failure remains' : 'The job fails with the patch'}: ${describeFailure(after)}.`);
}

/** Whether the base failed in a command that is no test, and the patched tree gets past it. */
function fixesCommand(trial: Trial): boolean {
  const { before, after, executor } = trial;
  if (passed(before) || failedTests(trial).length > 0) return false;
  const position = (command: string): number => executor.checkSteps.findIndex((step) => step.run === command);
  const reachesTests = after.tests.length > 0 && before.tests.every((test) => test.status === 'unloadable');
  return passed(after) || position(after.command) > position(before.command) || reachesTests;
}

/** Runs variants of the patch, to see whether it does more or less than its tests show. */
async function experiment(trial: Trial, { targets, command }: Evidence): Promise<Remark[]> {
  const { patch, before, after } = trial;
  if (targets.length === 0 && !passed(after)) return [];
  const retest = { only: sampleOf(targets), checkMs: after.durationMs };
  const isMechanical = isStatic(command?.kind);
  const hung = before.timedOut || targets.some(({ failure }) => failure.interrupted);
  // A wait that is added to an old test shows when the base's tests are run.
  const waits =
    targets.length === 0 && isMechanical ? [] : await checkWaits(trial, productEdits(patch.edits), retest, hung);
  return waits.length > 0 ? waits : checkEachEdit(trial, retest, isMechanical);
}

function failingOnBothSides({ before, after }: Trial): TestResult[] {
  const stateBefore = statesIn(before);
  return failuresOf(after).filter((test) => isFailing(stateBefore(test)));
}

/** For a job that fails with the patch, and in which the patch has nothing to show: is that the patch's doing? */
export async function examineForHarm(trial: Trial): Promise<Remark[]> {
  const { before, after } = trial;
  if (failsOutright(trial)) {
    if (passed(before)) return [await judgeOutright(trial)];
    const fact = `${describeFailure(after)}. The job fails without the patch too`;
    const isOurs = await stopsAlikeAtGoodCommit(trial);
    return [isOurs ? note(`${fact}, and at a commit where CI passed it.`) : review(`${fact}, so CI may stay red.`)];
  }
  const { remarks, inherited } = await checkNewFailures(trial);
  if (refuses(remarks)) return remarks;
  const remaining = await checkRemainingFailures(trial, 'another job', [...failingOnBothSides(trial), ...inherited]);
  remarks.push(...remaining.remarks);
  return lowersVerdict(remarks) ? remarks : [...remarks, ...(await checkJobIsGreen(trial, remaining))];
}

/** Puts a patch through every check, cheapest first, and stops as soon as one refuses it. */
export async function examine(trial: Trial): Promise<Examination> {
  const { after } = trial;
  const remarks = failsOutright(trial) ? [await judgeOutright(trial)] : [];
  const unproven = { remarks, evidence: { targets: [] } };
  if (remarks.length > 0) return unproven;

  const lost = checkLostTests(trial);
  remarks.push(...lost.remarks);
  if (refuses(remarks)) return unproven;

  const newFailures = await checkNewFailures(trial);
  remarks.push(...newFailures.remarks);
  if (refuses(remarks)) return unproven;

  const { remarks: doubts, ...evidence } = await findEvidence(trial, fixesCommand(trial));
  const examination = { remarks, evidence };
  const hasEvidence = evidence.targets.length > 0 || evidence.command !== undefined;
  const left = [...failingOnBothSides(trial), ...newFailures.inherited];
  const remaining = await checkRemainingFailures(trial, progressOf(trial, evidence), left);
  remarks.push(...remaining.remarks, ...doubts);
  if (refuses(remarks)) return examination;
  if (!lowersVerdict(remarks)) remarks.push(...(await checkJobIsGreen(trial, remaining)));
  if (!hasEvidence && !lowersVerdict(doubts)) {
    const checked =
      passed(after) && trial.obstacles.length === 0 ? 'The whole job passes with the patch, but no' : 'No';
    const text = `${checked} test shows what it changes. Add one that fails without it and passes with it.`;
    remarks.push(review(text, 'no failing test'));
  }

  if (hasEvidence) remarks.push(...(await checkRepeats(trial, evidence)));
  if (refuses(remarks)) return examination;

  const flags = await raiseFlags(trial, evidence);
  const baseChecks = await checkBaseChecks(trial, evidence, lost.missing);
  remarks.push(...baseChecks.remarks);
  if (!refuses(remarks)) {
    const corroborated = baseChecks.failureRemains || flags.some((flag) => flag.tampers);
    remarks.push(...(await checkCanary(trial, evidence, corroborated)));
  }
  if (hasEvidence && !refuses(remarks)) remarks.push(...(await experiment(trial, evidence)));
  remarks.push(...flags.map((flag) => review(flag.text)));
  return examination;
}
