import { type Actor, announce } from './announce.ts';
import { addresses, type Json } from './json/accounts.ts';
import { checkRunJson, statusJson, workflowJson, workflowRunJson } from './json/ci.ts';
import { commitJson } from './json/commits.ts';
import { pullNumbered } from './pulls.ts';
import { found } from './reply.ts';
import { type CheckRun, type Job, type Status, timestamp, type WorkflowRun } from './world.ts';

export interface NewJob {
  name: string;
  /** `failure` by default. */
  conclusion?: string;
  /** The name of the step that ended the job. */
  step?: string;
  log?: Job['log'];
  /** As on GitHub, the job and its run end as `cancelled`, and an annotation gives the reason. */
  timedOut?: boolean;
}

export interface NewWorkflowRun {
  jobs: NewJob[];
  /** Zip files by name; null for one that has expired. */
  artifacts?: Record<string, Uint8Array | null>;
  /** By default it fails if a job does. */
  conclusion?: string;
  /** `CI` in `.github/workflows/ci.yml`, by default. */
  name?: string;
  path?: string;
  /** By default, a `push` of the default branch's newest commit. */
  event?: string;
  branch?: string;
  sha?: string;
  /** Makes it a `pull_request` run of that pull request's head. */
  pullRequest?: number;
  /** Makes it the next attempt at that run. */
  rerunOf?: WorkflowRun;
}

export type NewCheckRun = Pick<CheckRun, 'name' | 'sha'> & Partial<CheckRun>;
export type NewStatus = Pick<Status, 'sha' | 'context' | 'state'> & Partial<Status>;

const TIME_LIMIT_NOTE = {
  path: '.github',
  start_line: 1,
  end_line: 1,
  annotation_level: 'failure',
  message: 'The job has exceeded the maximum execution time of 10m0s',
};

export function announceCheckRun(actor: Actor, check: CheckRun, action: string, details: Json = {}): void {
  announce(actor, 'check_run', { action, check_run: checkRunJson(actor.world, actor.repository, check), ...details });
}

export function addCheckRun(actor: Actor, given: NewCheckRun): CheckRun {
  const { world, repository } = actor;
  const head = [...repository.git.refs()].find(([ref, sha]) => sha === given.sha && ref.startsWith('refs/heads/'));
  const check: CheckRun = {
    id: world.nextId(),
    app: 'other-ci',
    branch: head?.[0].slice('refs/heads/'.length) ?? null,
    status: given.conclusion ? 'completed' : 'queued',
    conclusion: null,
    externalId: '',
    detailsUrl: addresses(world, repository).web,
    output: {},
    annotations: [],
    actions: [],
    createdAt: timestamp(world.now()),
    ...given,
  };
  repository.checkRuns.push(check);
  announceCheckRun(actor, check, check.status === 'completed' ? 'completed' : 'created');
  return check;
}

export function addStatus(actor: Actor, given: NewStatus): Status {
  const { world, repository } = actor;
  const { git } = repository;
  const status = {
    id: world.nextId(),
    description: null,
    targetUrl: null,
    createdAt: timestamp(world.now()),
    ...given,
  };
  repository.statuses.push(status);
  const branches = [...git.refs()].filter(
    ([ref, tip]) => ref.startsWith('refs/heads/') && git.isAncestor(status.sha, tip),
  );
  const { url: _, node_id: __, ...statusEvent } = statusJson(world, repository, status);
  announce(actor, 'status', {
    ...statusEvent,
    sha: status.sha,
    name: repository.fullName,
    commit: commitJson(world, repository, git.commit(status.sha)),
    branches: branches.slice(0, 10).map(([ref, sha]) => ({
      name: ref.replace('refs/heads/', ''),
      commit: { sha, url: `${addresses(world, repository).api}/commits/${sha}` },
      protected: false,
    })),
  });
  return status;
}

function startRun({ world, repository, user }: Actor, given: NewWorkflowRun): WorkflowRun {
  const head = given.pullRequest === undefined ? undefined : pullNumbered(repository, given.pullRequest).head;
  const branch = given.branch ?? head?.ref ?? repository.defaultBranch;
  const run: WorkflowRun = {
    id: world.nextId(),
    name: given.name ?? 'CI',
    path: given.path ?? '.github/workflows/ci.yml',
    event: given.event ?? (head ? 'pull_request' : 'push'),
    branch,
    sha: given.sha ?? head?.sha ?? found(repository.git.branch(branch)),
    headRepository: head?.repository ?? repository,
    actor: user,
    attempt: 0,
    conclusion: '',
    createdAt: timestamp(world.now()),
    jobs: [],
    artifacts: [],
  };
  repository.workflowRuns.push(run);
  return run;
}

/** As on GitHub, each job is a check run too, so one failure is announced twice. */
export function completeWorkflowRun(actor: Actor, given: NewWorkflowRun): WorkflowRun {
  const { world, repository } = actor;
  const run = given.rerunOf ?? startRun(actor, given);
  run.attempt += 1;
  run.rerunning = false;
  const jobs = given.jobs.map(({ name, timedOut, step = 'Run tests', log = '', ...job }) => {
    const conclusion = timedOut ? 'cancelled' : (job.conclusion ?? 'failure');
    const annotations = timedOut ? [TIME_LIMIT_NOTE] : [];
    const { id } = addCheckRun(actor, { app: 'github-actions', name, sha: run.sha, conclusion, annotations });
    const steps = [
      { name: 'Set up job', conclusion: 'success' },
      { name: step, conclusion },
    ];
    return { id, name, attempt: run.attempt, conclusion, steps, log };
  });
  run.jobs.push(...jobs);
  run.artifacts.push(
    ...Object.entries(given.artifacts ?? {}).map(([name, zip]) => ({ id: world.nextId(), name, zip })),
  );
  const worst = ['failure', 'cancelled'].find((ending) => jobs.some((job) => job.conclusion === ending));
  run.conclusion = given.conclusion ?? worst ?? 'success';
  announce(actor, 'workflow_run', {
    action: 'completed',
    workflow: workflowJson(world, repository, run),
    workflow_run: workflowRunJson(world, repository, run),
  });
  return run;
}
