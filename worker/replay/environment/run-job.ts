import type { JobRun, StepOutcome } from '../../../src/domain/check-run.ts';
import { failuresOf } from '../../../src/domain/check-run.ts';
import { runCheck } from '../../observe/runners/run-check.ts';
import type { Environment, JobOptions } from './workspace.ts';

export async function runJob(environment: Environment, revision: string, options: JobOptions): Promise<JobRun> {
  const workspace = await environment.open(revision);
  try {
    const run = await runCheck(workspace, { timeoutMs: options.timeoutMs, registries: true });
    const { command, exitCode, durationMs, output, network } = run;
    const step: StepOutcome = {
      ...{ name: command, run: command, phase: run.buildFailed ? 'build' : 'check', exitCode, durationMs, output },
      outcome: exitCode === 0 ? 'success' : 'failure',
      refused: network.refused,
      failedTests: failuresOf(run).length,
    };
    await options.after?.(workspace);
    if (options.keep) options.keep(workspace);
    else await workspace.close();
    const { differences } = environment.plan;
    return { ...run, steps: [step], failedStep: exitCode === 0 ? undefined : step, differences };
  } catch (error) {
    await workspace.close();
    throw error;
  }
}
