import { type CheckRun, failuresOf, type TestResult } from '../../../src/domain/check-run.ts';
import type { Reproduction } from '../../../src/domain/reproduction.ts';
import type { Task } from '../../../src/domain/task.ts';
import { clip, listSome } from '../../../src/domain/text.ts';
import type { Triage } from '../../../src/domain/triage.ts';
import { gatherEvidence, MAX_EVIDENCE_LENGTH } from '../../observe/evidence/gather.ts';
import { runCheck } from '../../observe/runners/run-check.ts';
import { type Environment, SetupFailure, type Workspace } from '../environment/workspace.ts';
import { triageText } from '../log/triage.ts';
import { bisect } from './bisect.ts';
import { leftOutObstacle, obstacleOf } from './obstacle.ts';
import { type RepeatOptions, type Repeats, repeat } from './repeats.ts';
import { namesOf, quoted, summaryOf } from './summary.ts';
import { failingAmong, isRed, kindOf, targetsOf } from './targets.ts';

export interface ReproduceOptions extends RepeatOptions {
  environment: Environment;
  task: Task;
  /** Whether to run the project again for evidence beyond its output. */
  evidence: boolean;
  /** Receives the evidence uncut. */
  keepFull?(text: string): void;
  onStage?(stage: 'reproduce' | 'evidence' | 'bisect'): void | Promise<void>;
}

export interface Reproduced {
  reproduction: Reproduction;
  /** A run of the whole check; one that shows the failure, if any did. */
  run: CheckRun;
}

export function setupFailed({ message, command, output }: SetupFailure): Reproduction {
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
    differences: [],
  };
}

/** Why a failed run is not the project's failure, or not the one that CI saw. */
function setupFault(run: CheckRun, { plan }: Environment, ci?: Triage): string | null {
  const obstacle = leftOutObstacle(run, plan.differences) ?? obstacleOf(run, ci?.excerpt);
  if (obstacle || run.tests.length > 0 || ci?.kind !== 'test' || ci.failingTests.length === 0) return obstacle;
  if (!['compile', 'dependency'].includes(kindOf(run, triageText(run.output)))) return null;
  return `stops here before it reaches the tests that failed in CI (${listSome(ci.failingTests, 3)}).`;
}

/** The targets that failed in every run. */
function steadyAmong(targets: readonly TestResult[], { runs, red }: Repeats): TestResult[] {
  if (red.length < runs.length) return [];
  const reported = runs.filter((run) => run.tests.length > 0);
  return reported.reduce((steady, run) => failingAmong(steady, run), [...targets]);
}

function outcomeOf(targets: readonly TestResult[], repeats: Repeats): Reproduction['outcome'] {
  if (repeats.red.length === 0) return 'not_reproduced';
  const steady =
    targets.length > 0 ? steadyAmong(targets, repeats).length > 0 : repeats.red.length === repeats.runs.length;
  return steady ? 'reproduced' : 'flaky';
}

function failuresToReport(targets: readonly TestResult[], repeats: Repeats): TestResult[] {
  const steady = steadyAmong(targets, repeats);
  if (steady.length > 0) return steady;
  const seen = repeats.red.flatMap((run) => (targets.length > 0 ? failingAmong(targets, run) : failuresOf(run)));
  return [...new Map(seen.map((test) => [test.id, test])).values()];
}

async function reproduceIn(workspace: Workspace, options: ReproduceOptions): Promise<Reproduced> {
  const { environment, task, timeoutMs, onStage } = options;
  const first = await runCheck(workspace, { timeoutMs, registries: true });
  const fault = isRed(first) ? setupFault(first, environment, task.triage) : null;
  if (fault) {
    const failure = new SetupFailure(`${quoted(first.command)} ${fault}`, first.command, first.output);
    return { reproduction: setupFailed(failure), run: first };
  }

  const targets = targetsOf(first, task.triage);
  // An issue's bug has no failing test yet, so the run is only a baseline.
  const baselineOnly = task.issue !== undefined && !task.triage && (task.check.kind === 'detect' || !isRed(first));
  const repeats = baselineOnly
    ? { runs: [first], red: [first].filter(isRed), passAlone: false }
    : await repeat(workspace, first, targets, options);
  const outcome = outcomeOf(targets, repeats);
  const failures = failuresToReport(targets, repeats);
  const red = repeats.red[0];
  const shown = red ?? first;
  const triage = triageText(shown.output);
  const kind = red ? kindOf(red, triage) : 'unknown';

  await onStage?.('evidence');
  const runtime = options.evidence && red !== undefined;
  const { keepFull } = options;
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
  let culprit: string | null = null;
  if (outcome === 'reproduced' && task.goodCommit) {
    await onStage?.('bisect');
    const failure = { run: first, kind, targets: failures, passAlone: repeats.passAlone };
    culprit = await bisect(environment, task.goodCommit, failure, timeoutMs);
  }

  const reproduction: Reproduction = {
    outcome,
    summary: summaryOf(outcome, red ? named : targets, repeats),
    kind,
    command: first.command,
    failingTests: red && red.runners.length === 0 ? triage.failingTests : namesOf(named),
    repeats: { runs: repeats.runs.length, failures: repeats.red.length },
    evidence: clip(evidence, MAX_EVIDENCE_LENGTH),
    culprit,
    differences: environment.plan.differences,
  };
  return { reproduction, run: repeats.red.find((run) => run.tests.length >= first.tests.length) ?? first };
}

/** Finds out, without a model, whether the check fails, how steadily, and since which commit. */
export async function reproduce(options: ReproduceOptions): Promise<Reproduced> {
  await options.onStage?.('reproduce');
  const workspace = await options.environment.open();
  try {
    return await reproduceIn(workspace, options);
  } finally {
    await workspace.close();
  }
}
