import { randomUUID } from 'node:crypto';
import { idOfName } from '../json/accounts.ts';
import { jobJson, workflowRunJson } from '../json/ci.ts';
import { created, found, ok, page, Refusal, type Reply } from '../reply.ts';
import { openRoute, type RepositoryCall, type Route, repositoryRoute } from '../router.ts';
import type { Job, WorkflowRun } from '../world.ts';

const READ = 'actions=read';
const LOG_LINK_MS = 60_000;

function runOf({ repository, param }: RepositoryCall): WorkflowRun {
  return found(repository.workflowRuns.find(({ id }) => id === Number(param('id'))));
}

function jobOf({ repository, param }: RepositoryCall): { run: WorkflowRun; job: Job } {
  const all = repository.workflowRuns.flatMap((run) => run.jobs.map((job) => ({ run, job })));
  return found(all.find(({ job }) => job.id === Number(param('id'))));
}

function listRuns({ world, repository, url, param }: RepositoryCall): Reply {
  const allows = (wanted: string | null, ...values: unknown[]): boolean =>
    !wanted || values.map(String).includes(wanted);
  const query = url.searchParams;
  const runs = repository.workflowRuns.filter(
    (run) =>
      allows(param('workflow'), idOfName(run.path), run.path, run.path.split('/').at(-1)) &&
      allows(query.get('branch'), run.branch) &&
      allows(query.get('event'), run.event) &&
      allows(query.get('head_sha'), run.sha) &&
      allows(query.get('status'), 'completed', run.conclusion),
  );
  return page(url, runs.reverse(), (run) => workflowRunJson(world, repository, run), 'workflow_runs');
}

function listJobs(call: RepositoryCall): Reply {
  const run = runOf(call);
  const attempt = Number(call.param('attempt') || run.attempt);
  const jobs = run.jobs.filter((job) => job.attempt === attempt || call.url.searchParams.get('filter') === 'all');
  return page(call.url, jobs, (job) => jobJson(call.world, call.repository, run, job), 'jobs');
}

export function actionsRoutes(): Route[] {
  const logLinks = new Map<string, { log: NonNullable<Job['log']>; expiresAt: number }>();
  return [
    repositoryRoute('GET /actions/runs', READ, listRuns),
    repositoryRoute('GET /actions/workflows/{workflow}/runs', READ, listRuns),
    repositoryRoute('GET /actions/runs/{id}', READ, (call) =>
      ok(workflowRunJson(call.world, call.repository, runOf(call))),
    ),
    repositoryRoute('POST /actions/runs/{id}/rerun-failed-jobs', 'actions=write', (call) => {
      const run = runOf(call);
      if (run.rerunning) throw new Refusal(403, 'This workflow is already running');
      run.rerunning = true;
      return created({});
    }),
    repositoryRoute('GET /actions/runs/{id}/jobs', READ, listJobs),
    repositoryRoute('GET /actions/runs/{id}/attempts/{attempt}/jobs', READ, listJobs),
    repositoryRoute('GET /actions/jobs/{id}', READ, (call) => {
      const { run, job } = jobOf(call);
      return ok(jobJson(call.world, call.repository, run, job));
    }),
    repositoryRoute('GET /actions/jobs/{id}/logs', READ, (call) => {
      const { log } = jobOf(call).job;
      if (log === null) throw new Refusal(410, 'Gone');
      const key = randomUUID();
      logLinks.set(key, { log, expiresAt: call.world.now() + LOG_LINK_MS });
      return { status: 302, headers: { location: `${call.world.url}/job-logs/${key}` } };
    }),
    openRoute('GET /job-logs/{key}', ({ world, param }) => {
      const { log, expiresAt } = found(logLinks.get(param('key')));
      if (expiresAt < world.now()) throw new Refusal(403, 'The link has expired');
      return { status: 200, raw: typeof log === 'string' ? `\uFEFF${log}` : log() };
    }),
  ];
}
