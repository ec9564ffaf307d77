import type { CheckRun, TestResult } from '../../../src/domain/check-run.ts';
import type { Step } from '../../../src/domain/plan.ts';
import { distinct } from '../../languages/parts/command-line.ts';
import type { ObservedWorkspace } from '../workspace.ts';
import { type Focus, focusOn } from './focus.ts';
import { type ObservedStep, observeStep } from './observe-step.ts';
import { withUniqueIds } from './results.ts';

export interface CheckOptions {
  /** For all the steps together. */
  timeoutMs: number;
  /**
   * Runs and reports just these tests, which may come from any workspace of the same environment. Judge the run by
   * its `tests`: where they cannot be singled out, others run too and count towards the exit status.
   */
  only?: readonly TestResult[];
  registries?: boolean;
  /** Laid over each step's variables. */
  env?: Readonly<Record<string, string>>;
  /** The workspace has run the check since its files last changed. */
  skipBuild?: boolean;
  /** Hides the variables by which code can tell that node:test, pytest or an npm script is running it. */
  disguise?: boolean;
}

interface StepRun extends ObservedStep {
  step: Step;
}

type RunStep = (step: Step) => Promise<StepRun>;

function stepRunner(workspace: ObservedWorkspace, { timeoutMs, registries, env, disguise }: CheckOptions): RunStep {
  const deadline = Date.now() + timeoutMs;
  return async (step) => {
    const options = { timeoutMs: Math.max(1, deadline - Date.now()), registries };
    if (step.phase === 'check') {
      const variables = { ...step.env, ...env, ...(disguise && { AGENT_FIX_DISGUISE: '1' }) };
      return { step, ...(await observeStep(workspace, { ...step, env: variables }, options)) };
    }
    const result = await workspace.runStep({ ...step, env: { ...step.env, ...env } }, options);
    return { step, result, runners: [], tests: [], endedEarly: false };
  };
}

function timedOut({ result }: StepRun): boolean {
  return result.killedBy === 'time';
}

function failed(run: StepRun): boolean {
  return timedOut(run) || (run.result.exitCode !== 0 && !run.step.continueOnError);
}

/** Stops at the first step that fails, as CI does. */
async function runInOrder(steps: readonly Step[], runStep: RunStep): Promise<StepRun[]> {
  const runs: StepRun[] = [];
  for (const step of steps) {
    const run = await runStep(step);
    runs.push(run);
    if (failed(run)) break;
  }
  return runs;
}

/** Keeps the wanted tests, whatever lies inside a wanted file or unit, and anything that did not load. */
function selection(wanted: readonly TestResult[]): (test: TestResult) => boolean {
  const ids = new Set(wanted.map((test) => test.id));
  const containers = wanted.filter((test) => test.status === 'unloadable').map((test) => `${test.origin?.key} > `);
  return (test) =>
    ids.has(test.id) || test.status === 'unloadable' || containers.some((key) => test.id.startsWith(key));
}

/** Gives each test the id, name and origin that it had in the whole check. */
async function runFocused(focuses: readonly Focus[], runStep: RunStep): Promise<StepRun[]> {
  const runs: StepRun[] = [];
  for (const focus of focuses) {
    const run = await runStep({ ...focus.step, env: { ...focus.step.env, AGENT_FIX_FOCUSED: '1' } });
    const known = new Map(focus.tests.map((test) => [test.origin?.key, test]));
    const tests = run.tests.map((test) => {
      const { id, name, origin } = known.get(test.origin?.key) ?? test;
      return { ...test, id, name, origin };
    });
    runs.push({ ...run, tests });
    if (timedOut(run)) break;
  }
  return runs;
}

function summarise(runs: readonly StepRun[], keep: (test: TestResult) => boolean): CheckRun {
  const failure = runs.find(failed);
  const shown = failure ?? runs.findLast(({ tests }) => tests.length > 0) ?? runs.at(-1);
  return {
    command: shown?.step.run ?? '',
    exitCode: failure?.result.exitCode ?? 0,
    timedOut: runs.some(timedOut),
    durationMs: runs.reduce((total, run) => total + run.result.durationMs, 0),
    output: shown?.result.output ?? '',
    runners: distinct(runs.flatMap((run) => run.runners)),
    tests: withUniqueIds(runs.flatMap((run) => run.tests)).filter(keep),
    network: {
      reached: distinct(runs.flatMap((run) => run.result.network.reached)),
      refused: distinct(runs.flatMap((run) => run.result.network.refused)),
      unanswered: failure?.result.network.unanswered,
    },
    buildFailed: failure?.step.phase === 'build',
    endedEarly: runs.some((run) => run.endedEarly),
  };
}

/** Runs the plan's build and check steps, and gives the results test by test where it knows the runner. */
export async function runCheck(workspace: ObservedWorkspace, options: CheckOptions): Promise<CheckRun> {
  const { only = [], skipBuild } = options;
  const runStep = stepRunner(workspace, options);
  const steps = workspace.environment.plan.steps.filter(
    (step) => step.phase === 'check' || (step.phase === 'build' && !skipBuild),
  );
  const keep = only.length > 0 ? selection(only) : () => true;
  const checkAlsoBuilds = only.some((test) => test.origin?.invocation.afterBuild);
  const focuses = checkAlsoBuilds && !skipBuild ? [] : focusOn(only);
  if (focuses.length === 0) return summarise(await runInOrder(steps, runStep), keep);

  const buildSteps = steps.filter((step) => step.phase === 'build');
  const builds = await runInOrder(buildSteps, runStep);
  if (builds.some(failed)) return summarise(builds, keep);
  const focused = summarise([...builds, ...(await runFocused(focuses, runStep))], keep);
  if (focused.tests.length > 0 || focused.timedOut) return focused;

  // Started directly, the runner found none of the tests. It may need something that only the whole check does.
  const checkSteps = steps.filter((step) => step.phase === 'check');
  return summarise([...builds, ...(await runInOrder(checkSteps, runStep))], keep);
}
