import { lastEvent } from '../../src/domain/events.ts';
import type { SubjectOf } from '../../src/domain/job.ts';
import type { Task } from '../../src/domain/task.ts';
import { listBranchRuns } from '../../src/github/actions.ts';
import { readDiscussion, readReviews } from '../../src/github/feedback.ts';
import type { Pull } from '../../src/github/pulls.ts';
import { nullIfRefused } from '../code/git/run-git.ts';
import { isAncestor } from '../replay/environment/store.ts';
import { paragraphs } from '../report/parts.ts';
import type { Run } from './context.ts';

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

/** The latest ancestor on which the same workflow passed, on this branch or else on the default one. */
async function lastGreenCommit(run: Run, subject: SubjectOf<'failure'>, commit: string): Promise<string | undefined> {
  const workflowId = subject.failure.run?.workflowId;
  if (workflowId === undefined) return undefined;
  for (const branch of new Set([subject.branch, run.clone.defaultBranch])) {
    for (const { conclusion, head_sha: green } of await listBranchRuns(run.github, workflowId, branch)) {
      if (
        conclusion === 'success' &&
        green !== subject.commit &&
        (await isAncestor(run.clone.repository, green, commit))
      )
        return green;
    }
  }
  return undefined;
}

export function describeSubject({ job, clone }: Run, commit: string): Task {
  const { subject, repositoryId, repository, request } = job;
  const common = { repositoryId, repository, webUrl: clone.webUrl, commit, requested: request !== undefined };
  if (subject.kind === 'issue') return { ...common, trusted: true, check: { kind: 'detect' }, issue: subject.text };
  if (subject.kind === 'verify') return { ...common, trusted: !subject.fork, check: subject.check };
  return { ...common, trusted: !subject.fork, check: subject.failure.check, triage: subject.failure.triage };
}

/** The case's last run, if the agent left a checkpoint there on this very commit. */
async function runToContinue({ state, services, job, caseId }: Run, commit: string): Promise<string | null> {
  const runId = job.request?.rerun && (await state.cases.get(job.repositoryId, caseId))?.lastRunId;
  const events = (runId && (await services.store.read(runId))) || [];
  const sameCommit = lastEvent(events, 'run.started')?.task.commit === commit;
  return runId && sameCommit && lastEvent(events, 'checkpoint.saved') ? runId : null;
}

/** The task for a case that has no open pull request. */
export async function firstTask(run: Run): Promise<Task> {
  const { subject, request } = run.job;
  const failure = subject.kind === 'failure' ? subject : null;
  const commit = await (failure ? testedCommit(run, failure) : run.clone.defaultCommit());
  const task = describeSubject(run, commit);
  if (failure) task.goodCommit = await lastGreenCommit(run, failure, commit);

  const answers = subject.kind === 'issue' && request?.rerun && (await readDiscussion(run.github, subject.number));
  const runId = await runToContinue(run, commit);
  if (runId) return { ...task, rerun: { runId, guidance: paragraphs(request?.guidance, answers) || undefined } };
  // The answers belong to the report: they are the reporter's words too, and not only a maintainer's.
  const issue = answers ? paragraphs(task.issue, answers) : task.issue;
  return { ...task, issue, guidance: request?.guidance || undefined };
}

/** The task for one more commit on our pull request, whose branch is at `tip`. */
export async function revisionTask(run: Run, pull: Pull, tip: string): Promise<Task> {
  const { clone, job } = run;
  const { repository } = clone;
  const known = await run.state.cases.get(job.repositoryId, run.caseId);
  const forkPoint = await clone.read('merge-base', await clone.fetch(`refs/heads/${pull.base}`), tip);
  // A fix that needs the base merged in was proven on that merge, which lies past the fork point.
  const provenOn = known?.provenOn ?? forkPoint;
  const stillHolds =
    (await isAncestor(repository, forkPoint, provenOn)) && (await isAncestor(repository, provenOn, tip));
  const commit = stillHolds ? provenOn : forkPoint;

  const failure = job.followUp?.failure;
  const guidance = paragraphs(
    job.request?.guidance,
    failure && `The CI job "${failure.name}" failed on this pull request.\n${failure.triage?.excerpt ?? ''}`,
    await readReviews(run.github, pull.number),
  );
  const patch = await repository.diff(commit, tip);
  const rerun = { runId: known?.lastRunId ?? job.runId, guidance: guidance || undefined, patch };
  return { ...describeSubject(run, commit), rerun };
}
