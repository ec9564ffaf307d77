import type { Plan } from '../../../src/domain/plan.ts';
import type { PublicRepositories } from '../../code/git/public-repositories.ts';
import type { Repository } from '../../code/git/repository.ts';
import { checkoutPathOf } from './actions/checkout.ts';
import type { CiLog } from './ci-log.ts';
import { containerOf, serviceOf, servicesContext, toolchainsOfImage } from './containers.ts';
import { defaultEnv, eventFileOf, type Trigger } from './contexts.ts';
import { Draft } from './draft.ts';
import { expand, mapValues, textOf, Unknown, type Values } from './expressions.ts';
import { findJob } from './find-job.ts';
import { finishSteps } from './finish-plan.ts';
import { foreignSystemOf, type Leg, recordOf, runnerOf, scopeOf, startWorkflow, withMembers } from './legs.ts';
import { planAction } from './plan-action.ts';
import { envContext, planSteps } from './plan-steps.ts';
import { previewOf } from './preview.ts';
import { pythonOfImage, usesImagePython } from './runner-image.ts';
import { usesSecrets, WorkflowFiles } from './workflow-files.ts';

export interface WorkflowJob {
  path: string;
  /** The name that GitHub shows, or the job's id. */
  job: string;
  event: string;
}

export interface PlanOptions {
  repositories?: PublicRepositories;
  /** What is known of the run besides its event and commit. */
  trigger?: Partial<Trigger>;
  log?: CiLog;
  /** When the job ran, as an ISO time. The default is now. */
  asOf?: string;
  /** The job is run for another that needs its artifacts. */
  keepsArtifacts?: boolean;
}

/** A job's plan, and what else it takes to run it. */
export interface PlannedJob {
  plan: Plan;
  leg: Leg;
  /** The toolchains that no step sets up, as the job's container or the runner's image has them. */
  preinstalled: Plan['toolchains'];
  /** The content of the file that `GITHUB_EVENT_PATH` names. */
  payload: string;
  /** The job's outputs, as expressions for when its steps have run. */
  outputs: Record<string, string>;
}

/** Turns a job into steps, without running anything. A job that cannot be found or read is a `UsageError`. */
export async function planJob(
  repository: Repository,
  commit: string,
  source: WorkflowJob,
  options: PlanOptions = {},
): Promise<PlannedJob> {
  const files = new WorkflowFiles(repository, commit, options.repositories);
  const invocation = await startWorkflow(files, source.path, { ...options.trigger, event: source.event, commit });
  const { leg, doubts } = await findJob(invocation, source.job);
  const planned = await planLeg(files, leg, options);
  planned.plan.differences.unshift(...doubts);
  return planned;
}

export async function planLeg(files: WorkflowFiles, leg: Leg, options: PlanOptions = {}): Promise<PlannedJob> {
  const { job, invocation } = leg;
  const { workflow, trigger } = invocation;
  const draft = new Draft(files, options.log);
  draft.keepsArtifacts = options.keepsArtifacts ?? false;
  noteRunner(draft, runnerOf(leg));

  const scope: Values = { ...scopeOf(leg), env: draft.env };
  draft.checkoutPath = checkoutPathOf(job.steps, { ...scope, env: expand(workflow.env, scope) });
  const { workspace } = draft;
  scope.github = withMembers(scope.github, { workspace });
  draft.runnerEnv = defaultEnv(trigger, { job: leg.id, workflow: workflow.name ?? '', workspace });
  Object.assign(draft.env, recordOf(expand(workflow.env, scope)));
  Object.assign(draft.env, recordOf(expand(job.env, scope)));
  if (usesSecrets([workflow.env, job.env, job.services])) {
    draft.differences.add("The job's variables use secrets, which are empty here.");
  }
  const services = recordOf(expand(job.services, scope));
  const container = containerOf(expand(job.container, scope));
  const preinstalled = planContainers(draft, container, services);
  scope.job = new Unknown('job', { deferred: true, members: { services: servicesContext(services) } });

  const defaults = { ...workflow.defaults?.run, ...job.defaults?.run };
  const timeoutMinutes = Number(textOf(expand(job['timeout-minutes'], scope)));
  const results = await planSteps(draft, job.steps, {
    scope,
    env: {},
    defaults: { cwd: defaults['working-directory'] ?? '.', shell: defaults.shell ?? '' },
    shared: timeoutMinutes > 0 ? { timeoutMinutes } : {},
    actions: [],
    planAction,
  });
  const last = { ...scope, steps: results, env: envContext(draft, {}) };
  const outputs = mapValues(recordOf(expand(options.keepsArtifacts ? job.outputs : null, last)), (value) =>
    draft.text(value),
  );
  if (draft.steps.length === 0) draft.differences.add('The job has no step that can be replayed.');
  const steps = finishSteps(draft.steps, options.keepsArtifacts ? undefined : trigger.ciRun?.failedStep);
  const { skipped, differences } = draft;
  const plan: Plan = {
    toolchains: preinstalled,
    steps,
    skipped,
    services: draft.services,
    differences: [...differences],
  };
  const { toolchains } = await previewOf(plan, (file) => files.text(draft.locate(file)));
  const planned = { plan: { ...plan, toolchains }, leg, preinstalled, payload: eventFileOf(trigger), outputs };
  const python = !container.image && pythonOfImage(options.log?.image ?? runnerOf(leg), options.asOf);
  return python && (await usesImagePython(planned.plan, files)) ? { ...planned, preinstalled: { python } } : planned;
}

function noteRunner(draft: Draft, runner: string): void {
  const system = foreignSystemOf(runner);
  if (system) draft.differences.add(`CI ran this job on ${system} (${runner}); it is tried on Linux.`);
  else if (/self-hosted|arm|aarch/i.test(runner))
    draft.differences.add(`CI ran this job on a special runner (${runner}).`);
}

/** Returns the toolchains that the job's own container has. */
function planContainers(draft: Draft, container: Values, services: Values): Plan['toolchains'] {
  for (const [name, value] of Object.entries(services)) {
    const service = serviceOf(name, value);
    if (service) draft.services.push(service);
  }
  const image = textOf(container.image);
  if (!image) return {};
  draft.differences.add(`CI ran this job in the container ${image}, which is not used here.`);
  for (const [name, value] of Object.entries(recordOf(container.env))) draft.env[name] ??= value;
  if (draft.services.length > 0)
    draft.differences.add('Services are at localhost here, where CI reaches them by name.');
  return toolchainsOfImage(image);
}
