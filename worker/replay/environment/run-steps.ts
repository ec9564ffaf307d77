import type { Step } from '../../../src/domain/plan.ts';
import { listSome, oneLine } from '../../../src/domain/text.ts';
import { recordStep, type StepState } from '../workflow/step-state.ts';
import { type StepResult, type StepRunner, skippedResult } from './step-runner.ts';

export interface StepRun {
  step: Step;
  result: StepResult;
}

/** A job's first steps, and what they left for the next. */
export interface Begun {
  runs: readonly StepRun[];
  state: StepState;
}

export interface StepLoop {
  runner: StepRunner;
  /** Runs one step on `runner`, with whatever network, limit and watching it calls for. */
  perform(step: Step): Promise<StepResult>;
  /** The first steps, where they have been run already. */
  begun?: Begun;
  /** The plan's steps, by which these are counted when they are only a part. */
  among?: readonly Step[];
  /** Goes on after a failure as if there had been none. */
  keepGoing?: boolean;
  /** Whether to skip all further steps, even those that ask to run after a failure. */
  stopsAfter?(run: StepRun): boolean;
  onProgress?(line: string): void;
}

const ENDINGS = { success: 'passed', failure: 'failed', unreplayable: 'could not be replayed', skipped: 'was skipped' };

export function nameOf(step: Step): string {
  return step.name ?? oneLine(step.run, 100);
}

export function failsJob({ step, result }: StepRun): boolean {
  return result.outcome === 'failure' && !step.continueOnError;
}

/** A sentence for each step that the job went on without, or that did less than in CI. */
export function passedOver(runs: readonly StepRun[]): string[] {
  return runs.flatMap(({ step, result }) => {
    if (result.outcome === 'unreplayable')
      return [`"${step.within?.[0]?.name ?? nameOf(step)}" is not replayed: ${result.obstacle}`];
    const refused = result.recovered ? [] : result.network.refused;
    if ((step.uses || step.phase === 'install') && result.outcome === 'success' && refused.length > 0) {
      return [`"${step.uses ?? nameOf(step)}" passed without reaching ${listSome(refused)}.`];
    }
    return result.outcome === 'failure' && step.continueOnError ? [`"${nameOf(step)}" failed, which it may.`] : [];
  });
}

function seconds(ms: number): string {
  return `${(ms / 1000).toFixed(1)} s`;
}

/** Runs steps as one job, in which conditions see how the earlier ones went, and tells of each and its time. */
export async function runSteps(
  steps: readonly Step[],
  { runner, perform, begun, among = steps, keepGoing, stopsAfter, onProgress }: StepLoop,
): Promise<StepRun[]> {
  const runs = [...(begun?.runs ?? [])];
  let stopped = false;
  if (begun) runner.state = begun.state;
  runner.job = keepGoing ? 'none' : 'passing';
  if (runs.some(failsJob) && !keepGoing) runner.job = 'failed';
  for (const step of steps.slice(runs.length)) {
    if (stopped || (runner.job === 'failed' && !step.if && !step.within)) {
      runner.state = recordStep(runner.state, step, 'skipped');
      runs.push({ step, result: skippedResult(step) });
      continue;
    }
    const title = `Step ${among.indexOf(step) + 1} of ${among.length}, ${nameOf(step)}`;
    const started = performance.now();
    onProgress?.(title);
    const result = await perform(step).catch((error: unknown) => {
      onProgress?.(`${title}: interrupted after ${seconds(performance.now() - started)}`);
      throw error;
    });
    const ending = result.killedBy ? `reached its limit on ${result.killedBy}` : ENDINGS[result.outcome];
    const line = `${title}: ${ending} after ${seconds(performance.now() - started)}`;
    onProgress?.(line);
    const run = { step, result: result.killedBy ? { ...result, output: `${result.output}\n${line}\n` } : result };
    runs.push(run);
    stopped = stopsAfter?.(run) ?? false;
    if (failsJob(run) && !keepGoing) runner.job = 'failed';
  }
  runner.job = 'none';
  return runs;
}
