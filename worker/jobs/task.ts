import { lastEvent } from '../../src/domain/events.ts';
import type { Failure, SubjectOf } from '../../src/domain/job.ts';
import type { Task } from '../../src/domain/task.ts';
import { describeCi, listBranchRuns } from '../../src/github/actions.ts';
import { getPull } from '../../src/github/pulls.ts';
import { pastRuns } from '../../src/runs/run-store.ts';
import { nullIfRefused } from '../code/git/run-git.ts';
import { findCommit } from '../code/git/trees.ts';
import { isAncestor } from '../replay/environment/store.ts';
import { withBackground } from './background.ts';
import type { Run } from './context.ts';

type Green = Pick<Task, 'goodCommit' | 'goodAt'>;

/** A pull request's CI tests its merge with the base. The log names that commit, but is only believed of a true merge. */
async function testedCommit({ clone }: Run, subject: SubjectOf<'failure'>): Promise<string> {
  const { commit, pullNumber, failure } = subject;
  if (subject.fork) await clone.fetch(`refs/pull/${pullNumber}/head`);
  await clone.fetch(commit);
  const logged = failure.triage?.checkedOutCommit;
  const merges = failure.check.kind === 'workflow' && failure.check.event === 'pull_request';
  if (!merges || pullNumber === undefined || logged === commit) return commit;
  for (const ref of [logged, `refs/pull/${pullNumber}/merge`]) {
    const merge = ref && (await clone.fetch(ref).catch(nullIfRefused));
    if (merge && (await clone.read('log', '-1', '--format=%P', merge)).split(' ')[1] === commit) return merge;
  }
  return commit;
}

/** The latest ancestor, or the commit itself, on which the failure's workflow passed: on `branch`, or else on the default one. */
export async function lastGreen(run: Run, failure: Failure, branch: string, commit: string): Promise<Green> {
  const workflowId = failure.run?.workflowId;
  if (workflowId === undefined) return {};
  for (const name of new Set([branch, run.clone.defaultBranch])) {
    for (const { conclusion, head_sha: goodCommit, run_started_at: goodAt } of await listBranchRuns(
      run.github,
      workflowId,
      name,
    )) {
      if (conclusion === 'success' && (await isAncestor(run.clone.repository, goodCommit, commit)))
        return { goodCommit, goodAt };
    }
  }
  return {};
}

/** Where a pull request left its base; for a push, the last green commit or else the one before. */
async function changeBaseOf(
  { clone, github }: Run,
  { pullNumber }: SubjectOf<'failure'>,
  { commit, goodCommit }: Task,
): Promise<string | null> {
  if (pullNumber === undefined) return goodCommit ?? findCommit(clone.repository, `${commit}^`);
  const base = await clone.fetch(`refs/heads/${(await getPull(github, pullNumber)).base}`);
  return clone.read('merge-base', base, commit).catch(nullIfRefused);
}

export function describeSubject({ job, clone }: Run, commit: string): Task {
  const { subject, repositoryId, repository, request } = job;
  const common = { repositoryId, repository, webUrl: clone.webUrl, commit, requested: request !== undefined };
  if (subject.kind === 'issue') return { ...common, trusted: true, check: { kind: 'detect' }, issue: subject.text };
  if (subject.kind === 'verify') return { ...common, trusted: !subject.fork, check: subject.check };
  const { check, triage } = subject.failure;
  return { ...common, trusted: !subject.fork, check, triage, issue: subject.report };
}

/** The run's subject at a commit, with its history and all that people wrote about it. */
export async function taskAt(run: Run, commit: string): Promise<Task> {
  const { subject } = run.job;
  const task = await withBackground(run, describeSubject(run, commit));
  if (subject.kind === 'failure' && subject.report === undefined)
    Object.assign(task, await lastGreen(run, subject.failure, subject.branch, commit));
  // With CI green here, a test that fails only in our sandbox is not held against a patch.
  else if ((await describeCi(run.github, commit)) === 'passed') task.goodCommit = commit;
  return subject.kind === 'failure'
    ? { ...task, changeBase: (await changeBaseOf(run, subject, task)) ?? undefined }
    : task;
}

/** The case's last run, if the agent left a checkpoint there on this very commit. */
async function runToContinue({ state, services, job, caseId }: Run, commit: string): Promise<string | null> {
  const runId = job.request?.rerun && (await state.cases.get(job.repositoryId, caseId))?.lastRunId;
  const events = (runId && (await pastRuns(services.store).read(runId))) || [];
  const sameCommit = lastEvent(events, 'run.started')?.task.commit === commit;
  return runId && sameCommit && lastEvent(events, 'checkpoint.saved') ? runId : null;
}

/** The same failure is back, as when a bot has force-pushed over our commit, so the fix that it had is tried first. */
async function earlierFixOf({ state, services, job, caseId }: Run): Promise<Task['earlierFix']> {
  const runId = !job.request && (await state.cases.get(job.repositoryId, caseId))?.published?.runId;
  const patch = runId && lastEvent((await pastRuns(services.store).read(runId)) ?? [], 'run.finished')?.result.patch;
  return runId && patch ? { runId, patch } : undefined;
}

/** The task for a case that has no open pull request. */
export async function firstTask(run: Run): Promise<Task> {
  const { subject, request } = run.job;
  const commit = await (subject.kind === 'failure' ? testedCommit(run, subject) : run.clone.defaultCommit());
  const task = await taskAt(run, commit);
  const guidance = (request?.guidance !== task.issue && request?.guidance) || undefined;
  const runId = await runToContinue(run, commit);
  return runId ? { ...task, rerun: { runId, guidance } } : { ...task, guidance, earlierFix: await earlierFixOf(run) };
}
