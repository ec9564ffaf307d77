import { UsageError } from '../../src/domain/errors.ts';
import { crashFrames } from '../agent/research/crash-frames.ts';
import { type PrepareOptions, prepareEnvironment } from '../replay/environment/prepare.ts';
import { type Environment, SetupFailure } from '../replay/environment/workspace.ts';
import { reproduce } from '../replay/reproduce/reproduce.ts';
import { commandTimeoutMs, type Investigation, type Run } from './run.ts';

/** A CI job that cannot be planned, such as one from a remote workflow, leaves the repository's own test command. */
async function prepareReplay(options: PrepareOptions): Promise<Environment> {
  const { task } = options;
  try {
    return await prepareEnvironment(options);
  } catch (error) {
    if (!(error instanceof UsageError && task.triage && task.check.kind === 'workflow')) throw error;
    const environment = await prepareEnvironment({ ...options, task: { ...task, check: { kind: 'detect' } } });
    environment.plan.differences.unshift(`The job could not be planned, so the usual tests were run. ${error.message}`);
    return environment;
  }
}

/** When the install itself is what failed, it becomes the check, so that it can be repaired and proven. */
export async function setUp({ trace, services, repository, task, config, signal, gitHost }: Run): Promise<Environment> {
  await trace.append({ type: 'stage.started', stage: 'setup' });
  const { driver, maxCacheBytes } = services;
  const options = { driver, repository, task, config, signal, gitHost, maxCacheBytes };
  return prepareReplay(options).catch((error: unknown) => {
    if (!(error instanceof SetupFailure && task.triage?.kind === 'dependency')) throw error;
    return prepareReplay({ ...options, installIsCheck: true });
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
