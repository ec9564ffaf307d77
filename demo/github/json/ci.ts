import {
  type CheckRun,
  isPullRequest,
  type Job,
  type Repository,
  type Status,
  type WorkflowRun,
  type World,
} from '../world.ts';
import {
  addresses,
  appJson,
  each,
  identifiers,
  idOfName,
  type Json,
  LONG_AGO,
  links,
  repositoryJson,
  userJson,
} from './accounts.ts';
import { headCommitJson } from './commits.ts';

/** Like GitHub, this leaves out pull requests from forks. */
function openPullsJson(world: World, repository: Repository, sha: string, branch?: string): Json[] {
  const { api } = addresses(world, repository);
  const repo = { id: repository.id, url: api, name: repository.name };
  return repository.issues
    .filter(isPullRequest)
    .filter(
      ({ state, head }) =>
        state === 'open' && head.repository === repository && (head.sha === sha || head.ref === branch),
    )
    .map(({ id, number, head, base }) => ({
      id,
      number,
      url: `${api}/pulls/${number}`,
      head: { ref: head.ref, sha: head.sha, repo },
      base: { ...base, repo },
    }));
}

export function workflowJson(world: World, repository: Repository, { name, path }: WorkflowRun): Json {
  const { api, web } = addresses(world, repository);
  return {
    ...identifiers('W', idOfName(path)),
    name,
    path,
    state: 'active',
    url: `${api}/actions/workflows/${idOfName(path)}`,
    html_url: `${web}/actions`,
    badge_url: `${web}/badge.svg`,
    created_at: LONG_AGO,
    updated_at: LONG_AGO,
  };
}

export function workflowRunJson(world: World, repository: Repository, run: WorkflowRun): Json {
  const { api, web } = addresses(world, repository);
  const url = `${api}/actions/runs/${run.id}`;
  return {
    ...identifiers('WFR', run.id),
    ...links(url, 'artifacts cancel check_suite jobs logs rerun workflow'),
    url,
    html_url: `${web}/actions/runs/${run.id}`,
    name: run.name,
    display_title: run.name,
    path: run.path,
    workflow_id: idOfName(run.path),
    event: run.event,
    status: run.rerunning ? 'queued' : 'completed',
    conclusion: run.rerunning ? null : run.conclusion,
    head_branch: run.branch,
    head_sha: run.sha,
    head_commit: headCommitJson(world, repository, repository.git.commit(run.sha)),
    repository: repositoryJson(world, repository),
    head_repository: repositoryJson(world, run.headRepository),
    pull_requests: run.headRepository === repository ? openPullsJson(world, repository, run.sha, run.branch) : [],
    actor: userJson(world, run.actor),
    triggering_actor: userJson(world, run.actor),
    run_number: repository.workflowRuns.indexOf(run) + 1,
    run_attempt: run.attempt + (run.rerunning ? 1 : 0),
    previous_attempt_url: run.attempt > 1 ? `${url}/attempts/${run.attempt - 1}` : null,
    check_suite_id: run.id,
    check_suite_node_id: `CS_${run.id}`,
    created_at: run.createdAt,
    updated_at: run.createdAt,
    run_started_at: run.createdAt,
  };
}

export function jobJson(world: World, repository: Repository, run: WorkflowRun, job: Job): Json {
  const { api, web } = addresses(world, repository);
  const times = { status: 'completed', started_at: run.createdAt, completed_at: run.createdAt };
  return {
    ...identifiers('CR', job.id),
    ...times,
    url: `${api}/actions/jobs/${job.id}`,
    html_url: `${web}/actions/runs/${run.id}/job/${job.id}`,
    check_run_url: `${api}/check-runs/${job.id}`,
    name: job.name,
    conclusion: job.conclusion,
    steps: job.steps.map((step, index) => ({ ...step, ...times, number: index + 1 })),
    labels: ['ubuntu-latest'],
    ...each('runner_id runner_name runner_group_id runner_group_name', null),
    created_at: run.createdAt,
    run_url: `${api}/actions/runs/${run.id}`,
    run_id: run.id,
    run_attempt: job.attempt,
    workflow_name: run.name,
    head_branch: run.branch,
    head_sha: run.sha,
  };
}

export function artifactJson(
  world: World,
  repository: Repository,
  run: WorkflowRun,
  { id, name, zip }: WorkflowRun['artifacts'][number],
): Json {
  const url = `${addresses(world, repository).api}/actions/artifacts/${id}`;
  return {
    ...identifiers('AR', id),
    name,
    url,
    archive_download_url: `${url}/zip`,
    size_in_bytes: zip?.length ?? 0,
    expired: zip === null,
    created_at: run.createdAt,
    updated_at: run.createdAt,
    expires_at: null,
  };
}

export function checkRunJson(world: World, repository: Repository, check: CheckRun): Json {
  const { api, web } = addresses(world, repository);
  const url = `${api}/check-runs/${check.id}`;
  const pulls = openPullsJson(world, repository, check.sha);
  return {
    ...identifiers('CR', check.id),
    url,
    html_url: `${web}/runs/${check.id}`,
    details_url: check.detailsUrl,
    external_id: check.externalId,
    name: check.name,
    head_sha: check.sha,
    status: check.status,
    conclusion: check.conclusion,
    started_at: check.createdAt,
    completed_at: check.status === 'completed' ? check.createdAt : null,
    output: {
      title: null,
      summary: null,
      text: null,
      ...check.output,
      annotations_count: check.annotations.length,
      annotations_url: `${url}/annotations`,
    },
    app: appJson(world, check.app),
    pull_requests: pulls,
    check_suite: {
      ...identifiers('CS', idOfName(`${check.app} ${check.sha}`)),
      head_branch: check.branch,
      head_sha: check.sha,
      pull_requests: pulls,
    },
  };
}

export function statusJson(world: World, repository: Repository, status: Status): Json {
  const { id, sha, context, state, description, targetUrl, createdAt } = status;
  return {
    ...identifiers('SC', id),
    ...each('created_at updated_at', createdAt),
    url: `${addresses(world, repository).api}/statuses/${sha}`,
    avatar_url: null,
    context,
    state,
    description,
    target_url: targetUrl,
  };
}
