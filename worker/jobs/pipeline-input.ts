import type { Task } from '../../src/domain/task.ts';
import { botsBehind } from './branch-bots.ts';
import type { PipelineInput, Run } from './context.ts';
import { coversBots, coversRepository } from './credential-scope.ts';
import { readRealRun } from './real-run.ts';

async function mayHaveCredentials(run: Run, { trusted, commit }: Task): Promise<boolean> {
  const scope = run.settings.credentialScope;
  return trusted && coversRepository(scope, run.clone) && coversBots(scope, await botsBehind(run, commit));
}

/** All that a repair or a proof of the task is given. What may change between a run's tries is looked up here. */
export async function pipelineInput(run: Run, task: Task): Promise<PipelineInput> {
  const { job, clone, config, signal } = run;
  const { ciRun, ...sources } = job.subject.kind === 'failure' ? await readRealRun(run, job.subject, task.commit) : {};
  await clone.fetchBranches();
  const registryCredentials = await mayHaveCredentials(run, task);
  return {
    task: { ...task, repositoryId: job.repositoryId, registryCredentials, ciRun },
    repository: clone.repository,
    config,
    signal,
    gitHost: clone.host,
    ...sources,
  };
}
