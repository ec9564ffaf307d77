import type { SubjectOf } from '../../src/domain/job.ts';
import type { Task } from '../../src/domain/task.ts';
import { getPull } from '../../src/github/pulls.ts';
import { botsBehind } from './branch-bots.ts';
import type { PipelineInput, Run } from './context.ts';
import { coversBots, coversRepository } from './credential-scope.ts';
import { readRealRun } from './real-run.ts';

async function mayHaveCredentials(run: Run, { trusted, commit }: Task): Promise<boolean> {
  const scope = run.settings.credentialScope;
  return trusted && coversRepository(scope, run.clone) && coversBots(scope, await botsBehind(run, commit));
}

/** A follow-up replays the run that failed on our own pull request, and not the one that started the case. */
async function failureBehind({ job, github }: Run, task: Task): Promise<SubjectOf<'failure'> | null> {
  const { subject, followUp, thread } = job;
  if (followUp?.commit !== task.commit || thread === undefined) return subject.kind === 'failure' ? subject : null;
  return {
    kind: 'failure',
    ...followUp,
    branch: (await getPull(github, thread)).branch,
    pullNumber: thread,
    fork: false,
  };
}

/** All that a repair or a proof of the task is given. What may change between a run's tries is looked up here. */
export async function pipelineInput(run: Run, task: Task): Promise<PipelineInput> {
  const { job, clone, config, signal } = run;
  const red = await failureBehind(run, task);
  const { ciRun, ...sources } = red ? await readRealRun(run, red, task.commit) : {};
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
