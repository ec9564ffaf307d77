import { type CheckRun, failuresOf, type JobRun } from '../../../src/domain/check-run.ts';
import type { Reproduction } from '../../../src/domain/reproduction.ts';
import type { Task } from '../../../src/domain/task.ts';
import { clip } from '../../../src/domain/text.ts';
import { gatherEvidence, MAX_EVIDENCE_LENGTH } from '../../observe/evidence/gather.ts';
import type { Control } from '../control/control.ts';
import { describeNoChecks, namesOf } from '../control/describe.ts';
import { SETTINGS } from '../control/hints.ts';
import { describeCi, type Judgement, judge } from '../control/judge.ts';
import { compareWithCi, testsThatFailedInCi } from '../control/likeness.ts';
import { isGreen, isRed } from '../control/same-failure.ts';
import { type Environment, SetupFailure } from '../environment/workspace.ts';
import { triageText } from '../log/triage.ts';
import { firstRun, type OpenRun } from './first-run.ts';
import { findOrigin, NO_ORIGIN, type Origin } from './origin.ts';
import { failuresToReport, outcomeOf, type RepeatOptions, type Repeats, repeat } from './repeats.ts';
import { summaryOf } from './summary.ts';
import { kindOf } from './targets.ts';

export interface ReproduceOptions extends RepeatOptions {
  environment: Environment;
  task: Task;
  control?: Control | null;
  /** Whether to run the project again for evidence beyond its output. */
  evidence: boolean;
  /** Receives the evidence uncut. */
  keepFull?(text: string): void;
  onStage?(stage: 'reproduce' | 'control' | 'evidence' | 'bisect'): void | Promise<void>;
}

export interface Reproduced {
  reproduction: Reproduction;
  /** A run of the whole check; one that shows the failure, if any did. */
  run: CheckRun;
  /** Bisection, which goes on after the rest is known. It has to settle before the environment is disposed of. */
  origin: Promise<Origin>;
}

export function setupFailed({ message, command, output }: SetupFailure, differences: string[] = []): Reproduction {
  const { kind, excerpt } = triageText(output);
  const shown = command ? `\n\n$ ${clip(command, 1000)}\n${excerpt || output}` : '';
  return {
    outcome: 'setup_failed',
    summary: message,
    kind,
    command,
    failingTests: [],
    repeats: { runs: 0, failures: 0 },
    evidence: clip(message + shown, MAX_EVIDENCE_LENGTH),
    culprit: null,
    differences,
  };
}

function differencesOf(run: JobRun, { plan }: Environment): string[] {
  return [...new Set([...plan.differences, ...run.differences])];
}

/** A job that does not fail here says nothing about CI's failure unless it ran what failed there. */
function judgePass(run: JobRun, { task, environment }: ReproduceOptions): Judgement {
  const ours = (reason: string): Judgement => ({ whose: 'ours', reason, inControl: false });
  if (!isGreen(run)) return ours(describeNoChecks(run, differencesOf(run, environment)));
  if (compareWithCi(run, task) !== 'unreached') return { whose: 'other', tests: testsThatFailedInCi(run, task) };
  return ours(`${describeCi(run, task, 'unreached')} Give what it lacks under setup in ${SETTINGS}.`);
}

async function judgeRun({ run, workspace }: OpenRun, options: ReproduceOptions): Promise<Judgement> {
  const { task, control = null, timeoutMs, onStage } = options;
  if (!isRed(run)) return judgePass(run, options);
  await control?.adopt(run, workspace);
  const onControl = (): void | Promise<void> => onStage?.('control');
  const judgement = await judge({ run, workspace, ci: task, control, timeoutMs, onControl });
  // A bug report needs a project whose tests run, not one whose every test can pass here.
  const canGoOn = task.issue !== undefined && run.tests.some(({ status }) => status === 'passed');
  return judgement.whose === 'ours' && canGoOn ? { whose: 'other', tests: [] } : judgement;
}

async function repeatRun(
  { run, workspace }: OpenRun,
  judgement: Judgement,
  options: ReproduceOptions,
): Promise<Repeats> {
  const { task, environment, timeoutMs } = options;
  const targets = judgement.whose === 'ours' ? failuresOf(run) : judgement.tests;
  const once = { runs: [run], red: judgement.whose === 'other' ? [] : [run], passAlone: false };
  // An issue's bug has no failing test yet, so the run is only a baseline.
  const isBaseline = task.issue !== undefined && !task.triage && (task.check.kind === 'detect' || !isRed(run));
  const isOtherFailure = judgement.whose === 'other' && isRed(run) && targets.length === 0;
  // Repeats run the build and check steps, so they cannot show a failed install again.
  const isSettled = run.failedStep?.phase === 'install' || (judgement.whose === 'ours' && !judgement.inControl);
  if (isBaseline || isOtherFailure || isSettled) return once;

  const repeats = await repeat(workspace, run, targets, { ...options, seenInCi: compareWithCi(run, task) === 'same' });
  const onlyFirstPassed = !isRed(run) && repeats.red.length > 0 && repeats.red.length === repeats.runs.length - 1;
  if (!onlyFirstPassed) return repeats;
  // The job may simply not bear being run twice in one place, which CI never does.
  const clean = await environment.runJob(environment.commit, { timeoutMs });
  return isRed(clean) ? repeats : { runs: [run, clean], red: [], passAlone: false };
}

async function reproduceIn(first: OpenRun, options: ReproduceOptions): Promise<Reproduced> {
  const { environment, task, control, timeoutMs, onStage, keepFull } = options;
  const { run, workspace } = first;
  const differences = differencesOf(run, environment);
  const judgement = await judgeRun(first, options);
  const targets = judgement.whose === 'ours' ? failuresOf(run) : judgement.tests;
  const repeats = await repeatRun(first, judgement, options);
  const outcome = outcomeOf(targets, repeats);
  if (judgement.whose === 'ours' && outcome !== 'flaky') {
    const failure = new SetupFailure(judgement.reason, run.command, run.output);
    return { reproduction: setupFailed(failure, differences), run, origin: Promise.resolve(NO_ORIGIN) };
  }

  const failures = failuresToReport(targets, repeats);
  const [red] = repeats.red;
  const shown = red ?? run;
  const triage = triageText(shown.output);
  let origin = Promise.resolve(NO_ORIGIN);
  if (outcome === 'reproduced' && control?.wasGreenInCi) {
    await onStage?.('bisect');
    const failure = { run, targets: failures, passAlone: repeats.passAlone };
    origin = findOrigin(environment, control, failure, { timeoutMs, asOf: task.asOf });
    // The caller awaits it later, and it may fail before then.
    origin.catch(() => undefined);
  }

  await onStage?.('evidence');
  const runtime = options.evidence && red !== undefined;
  const evidence = await gatherEvidence({
    workspace,
    run: shown,
    failures,
    triage,
    timeoutMs,
    runtime,
    repeats,
    keepFull,
  });

  // A package that does not compile is no test.
  const named = failures.filter((test) => test.status === 'failed' || test.file !== undefined);
  const setAside = isRed(run) ? namesOf(failuresOf(run).filter((test) => !targets.includes(test))) : [];
  const reproduction: Reproduction = {
    outcome,
    summary: summaryOf({ run, ci: task, judgement, tests: red ? named : targets, repeats, outcome, setAside }),
    kind: red ? kindOf(red, triage) : 'unknown',
    command: run.command,
    failingTests: red && red.runners.length === 0 ? triage.failingTests : namesOf(named),
    repeats: { runs: repeats.runs.length, failures: repeats.red.length },
    evidence: clip(evidence, MAX_EVIDENCE_LENGTH),
    culprit: null,
    differences,
    setAside,
  };
  return { reproduction, run: repeats.red.find(({ tests }) => tests.length >= run.tests.length) ?? run, origin };
}

/** Finds out, without a model, whether the job fails as it did in CI, how steadily, and since when. */
export async function reproduce(options: ReproduceOptions): Promise<Reproduced> {
  await options.onStage?.('reproduce');
  const first = await firstRun(options.environment, options.task, options.timeoutMs);
  try {
    return await reproduceIn(first, options);
  } finally {
    await first.workspace.close();
  }
}
