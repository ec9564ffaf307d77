import type { GitHub } from './app.ts';
import { isRed } from './ci-names.ts';
import { optional, unlessMissing } from './errors.ts';

export interface RunAttempt {
  id: number;
  attempt: number;
}

export type WorkflowRun = Awaited<ReturnType<GitHub['octokit']['actions']['getWorkflowRun']>>['data'];

type Job = Awaited<ReturnType<GitHub['octokit']['actions']['getJobForWorkflowRun']>>['data'];

export interface FailedJob {
  id: number;
  name: string;
  url?: string;
  step?: { name: string; number: number };
  timedOut: boolean;
}

const LOG_MS = 10 * 60_000;
const TIME_LIMIT_NOTE = /has exceeded the maximum execution time/;

export async function findRun({ octokit, repo }: GitHub, id: number): Promise<WorkflowRun | null> {
  return (await optional(octokit.actions.getWorkflowRun({ ...repo, run_id: id })))?.data ?? null;
}

/** Null when GitHub does not list the run's jobs. */
export async function listJobs({ octokit, repo }: GitHub, run: RunAttempt): Promise<Job[] | null> {
  const query = { ...repo, run_id: run.id, per_page: 100 };
  const ofAttempt = { ...query, attempt_number: run.attempt };
  const listed =
    (await unlessMissing(octokit.paginate(octokit.actions.listJobsForWorkflowRunAttempt, ofAttempt))) ??
    (await unlessMissing(octokit.paginate(octokit.actions.listJobsForWorkflowRun, query)));
  // Octokit leaves a page wrapped when it has no `total_count`.
  return listed?.flatMap((item) => ('jobs' in item ? (item.jobs as Job[]) : item)) ?? null;
}

/** A job past its `timeout-minutes` ends as cancelled. Only the runner's note tells it from one that a person stopped. */
async function ranOutOfTime({ octokit, repo }: GitHub, job: Job): Promise<boolean> {
  if (job.conclusion !== 'cancelled') return job.conclusion === 'timed_out';
  const query = { ...repo, check_run_id: Number(job.check_run_url.split('/').at(-1)), per_page: 100 };
  const notes = (await optional(octokit.paginate(octokit.checks.listAnnotations, query))) ?? [];
  return notes.some(({ message }) => TIME_LIMIT_NOTE.test(message ?? ''));
}

/** Null for a job that passed, was skipped, or was cancelled for another reason than its time limit. */
export async function failureOf(github: GitHub, job: Job): Promise<FailedJob | null> {
  const timedOut = await ranOutOfTime(github, job);
  if (!timedOut && !isRed(job.conclusion)) return null;
  const step = job.steps?.find(({ conclusion }) => isRed(conclusion) || conclusion === 'cancelled');
  const { id, name, html_url: url } = job;
  return { id, name, url: url ?? undefined, step: step && { name: step.name, number: step.number }, timedOut };
}

export async function listFailedJobs(github: GitHub, run: RunAttempt): Promise<FailedJob[] | null> {
  const jobs = await listJobs(github, run);
  return jobs && (await Promise.all(jobs.map((job) => failureOf(github, job)))).filter((job) => job !== null);
}

/** Null when the log has expired. It is streamed, as Octokit would turn a broken download into an empty log. */
export async function streamJobLog(
  { octokit, repo }: GitHub,
  jobId: number,
): Promise<AsyncIterable<Uint8Array> | null> {
  const request = { parseSuccessResponseBody: false, signal: AbortSignal.timeout(LOG_MS) };
  const found = await optional(octokit.actions.downloadJobLogsForWorkflowRun({ ...repo, job_id: jobId, request }));
  return (found?.data as AsyncIterable<Uint8Array> | undefined) ?? null;
}

/** A workflow's finished runs on a branch, newest first. */
export async function listBranchRuns(github: GitHub, workflowId: number, branch: string): Promise<WorkflowRun[]> {
  const query = { ...github.repo, workflow_id: workflowId, branch, status: 'completed' as const, per_page: 100 };
  const runs = (await optional(github.octokit.actions.listWorkflowRuns(query)))?.data.workflow_runs ?? [];
  // A fork's branch of the same name is listed too.
  const own = runs.filter((run) => run.head_branch === branch && run.head_repository?.id === run.repository?.id);
  return own.sort((a, b) => b.id - a.id);
}

export async function listCommitRuns({ octokit, repo }: GitHub, commit: string): Promise<WorkflowRun[]> {
  const found = await optional(octokit.actions.listWorkflowRunsForRepo({ ...repo, head_sha: commit, per_page: 100 }));
  return found?.data.workflow_runs.filter((run) => run.head_sha === commit) ?? [];
}

/** Calls CI green only when it has run and passed. */
export async function describeCi(github: GitHub, commit: string): Promise<string> {
  const runs = await listCommitRuns(github, commit);
  const states = runs.map((run) => run.conclusion ?? run.status);
  if (states.some(isRed)) return 'failed';
  if (states.includes('action_required') || states.includes('waiting')) return 'pending: it awaits approval';
  if (runs.some(({ status }) => status !== 'completed')) return 'pending';
  if (states.includes('startup_failure')) return 'failed';
  if (states.some((state) => state === 'cancelled' || state === 'stale')) return 'cancelled or timed out';
  return states.includes('success') ? 'passed' : 'no workflow has run';
}
