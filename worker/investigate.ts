import { reproduce } from './reproduce/reproduce.ts';
import { crashFrames } from './research/crash-frames.ts';
import { commandTimeoutMs, type Investigation, type Run } from './run.ts';
import { prepareEnvironment } from './workspace/prepare.ts';
import { type Environment, SetupFailure } from './workspace/workspace.ts';

/** When the install itself is what failed in CI, it becomes the check, so that it can be repaired and proven. */
export async function setUp({ trace, services, repository, task, config, signal, gitHost }: Run): Promise<Environment> {
  await trace.append({ type: 'stage.started', stage: 'setup' });
  const options = {
    driver: services.driver,
    repository,
    task,
    config,
    signal,
    gitHost,
    maxCacheBytes: services.maxCacheBytes,
  };
  return prepareEnvironment(options).catch((error: unknown) => {
    if (!(error instanceof SetupFailure && task.triage?.kind === 'dependency')) throw error;
    return prepareEnvironment({ ...options, installIsCheck: true });
  });
}

export async function investigate(run: Run, environment: Environment): Promise<Investigation> {
  const { trace, task } = run;
  await trace.append({ type: 'setup.finished', plan: environment.plan, cached: environment.cached });
  let fullEvidence = '';
  const { reproduction, run: baseline } = await reproduce({
    environment,
    task,
    timeoutMs: commandTimeoutMs(run),
    evidence: run.config.agent.evidence,
    keepFull: (text) => {
      fullEvidence = text;
    },
    onStage: async (stage) => void (await trace.append({ type: 'stage.started', stage })),
  });
  await trace.append({ type: 'reproduction.finished', reproduction });
  const frames = crashFrames(task.issue ?? reproduction.evidence, await run.repository.listFiles(task.commit));
  return { ...run, environment, reproduction, baseline, frames, fullEvidence };
}
