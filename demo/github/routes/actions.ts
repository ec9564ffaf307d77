import { randomUUID } from 'node:crypto';
import { idOfName } from '../json/accounts.ts';
import { artifactJson, jobJson, workflowRunJson } from '../json/ci.ts';
import { created, found, ok, page, Refusal, type Reply } from '../reply.ts';
import { openRoute, type RepositoryCall, type Route, repositoryRoute } from '../router.ts';
import type { Job, WorkflowRun } from '../world.ts';

const READ = 'actions=read';
const LINK_MS = 60_000;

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
  const downloads = new Map<string, { content: () => Reply['raw']; expiresAt: number }>();

  function redirectTo({ world }: RepositoryCall, content: () => Reply['raw']): Reply {
    const key = randomUUID();
    downloads.set(key, { content, expiresAt: world.now() + LINK_MS });
    return { status: 302, headers: { location: `${world.url}/downloads/${key}` } };
  }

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
      return redirectTo(call, () => (typeof log === 'string' ? `\uFEFF${log}` : log()));
    }),
    repositoryRoute('GET /actions/runs/{id}/artifacts', READ, (call) => {
      const run = runOf(call);
      return page(call.url, run.artifacts, (one) => artifactJson(call.world, call.repository, run, one), 'artifacts');
    }),
    repositoryRoute('GET /actions/artifacts/{id}/zip', READ, (call) => {
      const all = call.repository.workflowRuns.flatMap((run) => run.artifacts);
      const { zip } = found(all.find(({ id }) => id === Number(call.param('id'))));
      if (zip === null) throw new Refusal(410, 'Artifact has expired');
      return redirectTo(call, () => zip);
    }),
    openRoute('GET /downloads/{key}', ({ world, param }) => {
      const { content, expiresAt } = found(downloads.get(param('key')));
      if (expiresAt < world.now()) throw new Refusal(403, 'The link has expired');
      return { status: 200, raw: content() };
    }),
  ];
}
