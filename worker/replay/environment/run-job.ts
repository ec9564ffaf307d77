import type { JobRun, StepOutcome, TestResult } from '../../../src/domain/check-run.ts';
import type { Step } from '../../../src/domain/plan.ts';
import { type ObservedStep, observeStep } from '../../observe/runners/observe-step.ts';
import { withUniqueIds } from '../../observe/runners/results.ts';
import { type Begun, failsJob, nameOf, passedOver, runSteps, type StepRun } from './run-steps.ts';
import { type LayerOptions, type Revision, Session } from './session.ts';
import type { StepResult } from './step-runner.ts';
import { type Environment, type JobOptions, SetupFailure, type Workspace } from './workspace.ts';

const KEPT_OUTPUT = 4000;
/** Only chooses whether to try again without the cache. */
const MEETS_EARLIER_RUN = /\b(file|already) exists\b/i;

export interface JobSpec extends Revision {
  /** It only lends its downloads and what it installed outside the checkout. */
  layer?: string;
  /** The steps with which this process has just made the layer, from this very commit. The job goes on from them. */
  begun?: Begun;
}

type Observations = Map<Step, Omit<ObservedStep, 'result'>>;

function distinct(items: readonly string[]): string[] {
  return [...new Set(items)];
}

function countFailed(tests: readonly TestResult[] = []): number {
  return tests.filter(({ status }) => status === 'failed' || status === 'unloadable').length;
}

function outcomeOf({ step, result }: StepRun, observations: Observations): StepOutcome {
  const { uses, phase, continueOnError, failedInCi } = step;
  const { script, outcome, exitCode, durationMs, obstacle, output, network } = result;
  return {
    ...{ name: nameOf(step), run: script, uses, phase, continueOnError, failedInCi },
    ...{ outcome, exitCode, durationMs, obstacle, refused: network.refused },
    output: output.slice(-KEPT_OUTPUT).toWellFormed(),
    failedTests: countFailed(observations.get(step)?.tests),
  };
}

function summarise(runs: readonly StepRun[], observations: Observations, differences: string[]): JobRun {
  const failure = runs.find(failsJob);
  const passed = runs.filter(({ result }) => result.outcome === 'success');
  const shown = failure ?? passed.findLast(({ step }) => observations.get(step)?.tests.length) ?? passed.at(-1);
  const observed = [...observations.values()];
  const steps = runs.map((run) => outcomeOf(run, observations));
  return {
    command: shown?.step.run ?? '',
    exitCode: failure?.result.exitCode ?? 0,
    timedOut: failure?.result.killedBy === 'time',
    durationMs: runs.reduce((total, { result }) => total + result.durationMs, 0),
    output: shown?.result.output ?? '',
    runners: distinct(observed.flatMap(({ runners }) => runners)),
    tests: withUniqueIds(observed.flatMap(({ tests }) => tests)),
    network: {
      reached: distinct(runs.flatMap(({ step, result }) => (step.phase === 'install' ? [] : result.network.reached))),
      refused: distinct((failure ? [failure] : passed).flatMap(({ result }) => result.network.refused)),
      unanswered: failure?.result.network.unanswered,
    },
    buildFailed: failure !== undefined && failure.step.phase !== 'check',
    endedEarly: observed.some(({ endedEarly }) => endedEarly),
    steps,
    failedStep: failure && steps[runs.indexOf(failure)],
    differences: distinct([...differences, ...passedOver(runs)]),
  };
}

/** A toolchain that cannot be had fails the job as its set-up step would. */
function failedSetUp({ command, message, output }: SetupFailure): StepRun {
  const network = { reached: [], refused: [] };
  const ended = { exitCode: 1, stdout: '', output, truncated: false, killedBy: null, durationMs: 0, network };
  return {
    step: { phase: 'install', run: command, cwd: '.', env: {} },
    result: { ...ended, outcome: 'failure', script: command, obstacle: message },
  };
}

async function runIn(
  session: Session,
  workspace: Workspace,
  { blueprint, begun }: JobSpec,
  given: JobOptions,
  onProgress: LayerOptions['onProgress'],
): Promise<JobRun> {
  const { runner, installer } = session;
  const observations: Observations = new Map();
  const firstOwn = blueprint.jobSteps.find(({ phase }) => phase !== 'install');
  let remainingMs = given.timeoutMs;

  async function watch(step: Step, timeoutMs: number): Promise<StepResult> {
    const { result, ...observed } = await observeStep(workspace, step, { timeoutMs, registries: true });
    observations.set(step, observed);
    const ran = result as StepResult;
    // An action under which tests failed did run, whatever else it lacked.
    return ran.outcome === 'unreplayable' && countFailed(observed.tests) > 0
      ? { ...ran, outcome: 'failure', exitCode: 1 }
      : ran;
  }

  async function perform(step: Step): Promise<StepResult> {
    if (step.phase === 'install') return session.installStep(step);
    if (step === firstOwn && !blueprint.job && !begun) await installer.finish();
    const timeoutMs = Math.max(1, remainingMs);
    const result = await (step.phase === 'check' ? watch(step, timeoutMs) : runner.run(step, { timeoutMs }, {}));
    remainingMs -= result.durationMs;
    return result;
  }

  const stopsAfter = (run: StepRun): boolean => failsJob(run) && run.result.killedBy === 'time';
  const loop = { runner, perform, keepGoing: given.keepGoing, stopsAfter, onProgress, begun };
  const runs = await (begun ? Promise.resolve() : session.provide())
    .then(() => runSteps(blueprint.jobSteps, loop))
    .catch((error: unknown) => (error instanceof SetupFailure ? [failedSetUp(error)] : Promise.reject(error)));
  return summarise(runs, observations, [...blueprint.plan.differences, ...session.differences]);
}

/** A layer's own steps have run in it before, and one that cannot run twice would fail for that alone. */
function mayBeTheCache({ failedStep }: JobRun): boolean {
  if (!failedStep || failedStep.obstacle) return false;
  return failedStep.phase === 'install' || (failedStep.phase === 'build' && MEETS_EARLIER_RUN.test(failedStep.output));
}

/** Runs every step on an emptied checkout. */
export async function runJob(
  environment: Environment,
  options: LayerOptions,
  spec: JobSpec,
  given: JobOptions,
): Promise<JobRun> {
  const run = await Session.open(options, { ...spec, clean: !spec.begun, wholeJob: true }, async (session) => {
    const workspace = session.workspaceOf(environment);
    const ended = await runIn(session, workspace, spec, given, options.onProgress);
    if (spec.layer && !spec.begun && mayBeTheCache(ended)) return workspace.close().then(() => null);
    await given.after?.(workspace);
    if (!given.keep) return workspace.close().then(() => ended);
    await session.worktree.claimEdits();
    await session.worktree.claimCreated();
    given.keep(workspace);
    return ended;
  });
  if (!run) options.onProgress?.('Running the job again without the cache');
  return run ?? runJob(environment, options, { ...spec, layer: undefined }, given);
}
