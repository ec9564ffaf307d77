import type { Plan } from '../../../src/domain/plan.ts';
import type { Repository } from '../../code/git/repository.ts';
import { containerOf, serviceOf, servicesContext, toolchainsOfImage } from './containers.ts';
import { defaultEnv } from './contexts.ts';
import { Draft } from './draft.ts';
import { expand, textOf, Unknown, type Values } from './expressions.ts';
import { findJob } from './find-job.ts';
import { foreignSystemOf, type Leg, recordOf, runnerOf, scopeOf, startWorkflow } from './legs.ts';
import { planSteps } from './plan-steps.ts';
import { WorkflowFiles } from './workflow-files.ts';

export interface WorkflowJob {
  path: string;
  /** The name that GitHub shows, or the job's id. */
  job: string;
  event: string;
}

/** Turns a job into commands, without running anything. A job that cannot be found or read is a `UsageError`. */
export async function planWorkflow(repository: Repository, commit: string, source: WorkflowJob): Promise<Plan> {
  const files = new WorkflowFiles(repository, commit);
  const invocation = await startWorkflow(files, source.path, { event: source.event, commit });
  const { leg, doubts } = await findJob(invocation, source.job);
  return planLeg(files, leg, doubts);
}

export async function planLeg(files: WorkflowFiles, leg: Leg, doubts: string[] = []): Promise<Plan> {
  const { job, invocation } = leg;
  const { workflow } = invocation;
  const draft = new Draft(files, defaultEnv(invocation.trigger, { job: leg.id }));
  for (const doubt of doubts) draft.differs(doubt);
  noteRunner(draft, runnerOf(leg));

  const scope: Values = { ...scopeOf(leg), env: draft.env };
  Object.assign(draft.env, recordOf(expand(workflow.env, scope)));
  Object.assign(draft.env, recordOf(expand(job.env, scope)));
  if (/\bsecrets\./.test(JSON.stringify([workflow.env, job.env, job.services]))) {
    draft.differs("The job's variables use secrets, which are empty here.");
  }
  const container = containerOf(expand(job.container, scope));
  const services = recordOf(expand(job.services, scope));
  planContainers(draft, container, services);
  scope.job = new Unknown('job', { members: { status: 'success', services: servicesContext(services) } });

  const defaults = { ...workflow.defaults?.run, ...job.defaults?.run };
  await planSteps(draft, job.steps, {
    scope,
    env: {},
    conditions: [],
    continueOnError: false,
    cwd: defaults['working-directory'] ?? '.',
    shell: defaults.shell ?? '',
    actions: [],
    idPrefix: '',
  });
  return draft.finish();
}

function noteRunner(draft: Draft, runner: string): void {
  const system = foreignSystemOf(runner);
  if (system) draft.differs(`CI ran this job on ${system} (${runner}); it is tried on Linux.`);
  else if (/self-hosted|arm|aarch/i.test(runner)) draft.differs(`CI ran this job on a special runner (${runner}).`);
}

function planContainers(draft: Draft, container: Values, services: Values): void {
  for (const [name, value] of Object.entries(services)) {
    const service = serviceOf(name, value);
    if (service) draft.services.push(service);
  }
  const image = textOf(container.image);
  if (!image) return;
  draft.differs(`CI ran this job in the container ${image}, which is not used here.`);
  for (const [tool, version] of Object.entries(toolchainsOfImage(image))) draft.useToolchain(tool, version);
  for (const [name, value] of Object.entries(recordOf(container.env))) draft.env[name] ??= value;
  if (draft.services.length > 0) draft.differs('Services are at localhost here, where CI reaches them by name.');
}
