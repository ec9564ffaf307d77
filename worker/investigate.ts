import { reproduce } from './reproduce/reproduce.ts';
import { crashFrames } from './research/crash-frames.ts';
import { commandTimeoutMs, type Investigation, type Run } from './run.ts';
import { prepareEnvironment } from './workspace/prepare.ts';
import type { Environment } from './workspace/workspace.ts';

export async function setUp({ trace, services, repository, task, config, signal }: Run): Promise<Environment> {
  await trace.append({ type: 'stage.started', stage: 'setup' });
  return prepareEnvironment({ driver: services.driver, repository, task, config, signal });
}

export async function investigate(run: Run, environment: Environment): Promise<Investigation> {
  const { trace, task } = run;
  await trace.append({ type: 'setup.finished', plan: environment.plan, cached: environment.cached });
  const { reproduction, run: baseline } = await reproduce({
    environment,
    task,
    timeoutMs: commandTimeoutMs(run),
    evidence: run.config.agent.evidence,
    onStage: async (stage) => void (await trace.append({ type: 'stage.started', stage })),
  });
  await trace.append({ type: 'reproduction.finished', reproduction });
  const frames = crashFrames(task.issue ?? reproduction.evidence, await run.repository.listFiles(task.commit));
  return { ...run, environment, reproduction, baseline, frames };
}
