import type { PublicRepositories } from '../../code/git/public-repositories.ts';
import type { Repository } from '../../code/git/repository.ts';
import { expand, isTruthy } from './expressions.ts';
import { findJob, listJobs } from './find-job.ts';
import { callersOf, type Leg, scopeOf, startWorkflow } from './legs.ts';
import type { WorkflowJob } from './plan-workflow.ts';
import { isStartedBy } from './triggers.ts';
import { nullIfUnusable } from './unusable.ts';
import { usesSecrets, WorkflowFiles } from './workflow-files.ts';

/** What a workflow says of one job. */
export interface JobFacts {
  /** It has an `environment`. */
  deploys: boolean;
  /** It has `continue-on-error`. */
  allowedToFail: boolean;
  /** It reads a secret other than the run's own token. */
  usesSecrets: boolean;
  /** The jobs that GitHub reruns along with it, because they need it. `opaque` calls a workflow that cannot be read. */
  dependents: { job: string; deploys: boolean; usesSecrets: boolean; opaque: boolean }[];
}

function factsOf(leg: Leg): Pick<JobFacts, 'deploys' | 'usesSecrets'> {
  return { deploys: Boolean(leg.job.environment), usesSecrets: usesSecrets([leg.job, leg.invocation.workflow.env]) };
}

function dependsOn({ invocation, id }: Leg, needed: Leg): boolean {
  if (invocation.paths.join() !== needed.invocation.paths.join()) return false;
  const ids = new Set(invocation.workflow.jobs[id]?.needs);
  for (const one of ids) for (const further of invocation.workflow.jobs[one]?.needs ?? []) ids.add(further);
  return ids.has(needed.id);
}

/** A job that cannot be found or read is a `UsageError`. */
export async function describeJob(
  repository: Repository,
  commit: string,
  source: WorkflowJob,
  repositories?: PublicRepositories,
): Promise<JobFacts> {
  const files = new WorkflowFiles(repository, commit, repositories);
  const invocation = await startWorkflow(files, source.path, { event: source.event, commit });
  const { leg } = await findJob(invocation, source.job);
  const dependents = (await listJobs(invocation))
    .filter((other) => callersOf(other.leg).some((one) => callersOf(leg).some((needed) => dependsOn(one, needed))))
    .map((other) => ({ job: other.name, ...factsOf(other.leg), opaque: Boolean(other.leg.job.uses) }));
  return { ...factsOf(leg), allowedToFail: isTruthy(expand(leg.job['continue-on-error'], scopeOf(leg))), dependents };
}

/** The workflows that a pull request from `head` into `base` starts, the push of its branch included. */
export async function workflowsStartedBy(
  repository: Repository,
  commit: string,
  { base, head, changedFiles }: { base: string; head: string; changedFiles?: readonly string[] },
): Promise<string[]> {
  const files = new WorkflowFiles(repository, commit);
  const events = { pull_request: base, pull_request_target: base, push: head };
  const started: string[] = [];
  for (const path of await files.workflowPaths()) {
    const workflow = await files.workflow(path).catch(nullIfUnusable);
    const starts = ([event, branch]: [string, string]): boolean =>
      workflow !== null && isStartedBy(workflow, event, { branch, changedFiles });
    if (Object.entries(events).some(starts)) started.push(path);
  }
  return started;
}
