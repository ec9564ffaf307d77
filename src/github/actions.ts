import type { GitHub } from './app.ts';
import { isRed } from './ci-names.ts';
import { optional, unlessMissing } from './errors.ts';

export interface FailedJob {
  id: number;
  name: string;
  url?: string;
}

export interface RunAttempt {
  id: number;
  attempt: number;
}

type WorkflowRun = Awaited<ReturnType<GitHub['octokit']['actions']['getWorkflowRun']>>['data'];

const LOG_MS = 10 * 60_000;

/** Null when GitHub does not list the run's jobs. */
export async function listFailedJobs({ octokit, repo }: GitHub, run: RunAttempt): Promise<FailedJob[] | null> {
  const query = { ...repo, run_id: run.id, per_page: 100 };
  const ofAttempt = { ...query, attempt_number: run.attempt };
  const listed =
    (await unlessMissing(octokit.paginate(octokit.actions.listJobsForWorkflowRunAttempt, ofAttempt))) ??
    (await unlessMissing(octokit.paginate(octokit.actions.listJobsForWorkflowRun, query)));
  if (!listed) return null;
  // Octokit leaves a page wrapped when it has no `total_count`.
  const jobs = listed.flatMap((item) => ('jobs' in item ? (item.jobs as typeof listed) : item));
  const failed = jobs.filter((job) => isRed(job.conclusion));
  return failed.map(({ id, name, html_url }) => ({ id, name, url: html_url ?? undefined }));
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
  const passed = states.includes('success') && states.every((state) => state === 'success' || state === 'skipped');
  return passed ? 'passed' : 'pending';
}

/** Only a run's first attempt is ever rerun, which is what makes it once. Returns whether a second one follows. */
export async function ensureRerun({ octokit, repo }: GitHub, run: RunAttempt): Promise<boolean> {
  if (run.attempt > 1) return false;
  const now = (await optional(octokit.actions.getWorkflowRun({ ...repo, run_id: run.id })))?.data;
  if (now && ((now.run_attempt ?? 1) > 1 || now.status !== 'completed')) return true;
  return (await optional(octokit.actions.reRunWorkflowFailedJobs({ ...repo, run_id: run.id }))) !== null;
}
