import type { CheckRun } from '../../../src/domain/check-run.ts';
import { oneLine } from '../../../src/domain/text.ts';
import { runCheck } from '../../observe/runners/run-check.ts';
import { findMainTestJob } from '../workflow/main-job.ts';
import { planWorkflow } from '../workflow/plan-workflow.ts';
import { blueprintOfManifests, blueprintOfWorkflow, withInstallAsCheck } from './blueprint.ts';
import type { LayerOptions } from './build-layer.ts';
import { buildEnvironment, type Candidate, candidateOf, findEnvironment, type Planner } from './environment.ts';
import { isStaleLockfile, noCheckFailure } from './setup-failure.ts';
import { withTestsOnly } from './tests-only.ts';
import { type Environment, SetupFailure } from './workspace.ts';

export interface PrepareOptions extends LayerOptions {
  /**
   * For a failure of the install itself. Only the toolchains are set up, and the install steps become the first
   * steps of the check, with the registries open to them.
   */
  installIsCheck?: boolean;
}

interface Job {
  path: string;
  job: string;
  event: string;
}

/** A check that cannot work here fails early. One that is still running after this long is taken to work. */
const TRIAL_MS = 60_000;
const CHECKS_LOCKFILE = /\b(npm ci|(pnpm|yarn|poetry|uv) (install|sync|lock|check))\b/;
const REPORTING_RUNNER = /\b(pytest|unittest|ctest|mvnw?|gradlew?|(go|cargo) test)\b/;

/** The workflow is read once, at the commit, so that no patch can change it. */
async function workflowPlanner(job: Job, { repository, task, config }: PrepareOptions): Promise<Planner> {
  const plan = await planWorkflow(repository, task.commit, job);
  return (project) => blueprintOfWorkflow(project, plan, config);
}

function candidateFor(planner: Planner, options: PrepareOptions, variant?: string): Promise<Candidate> {
  return candidateOf(
    options.installIsCheck ? (project) => planner(project).then(withInstallAsCheck) : planner,
    options,
    variant,
  );
}

function hasCheck({ blueprint }: Candidate): boolean {
  return blueprint.plan.steps.some(({ phase }) => phase === 'check');
}

async function prepare(candidate: Candidate, options: PrepareOptions): Promise<Environment> {
  return (await findEnvironment(candidate, options)) ?? buildEnvironment(candidate, options);
}

/** With no log or report to say otherwise, a stale lockfile is the check's own failure and not set-up's. */
async function prepareBlamingLockfile(planner: Planner, options: PrepareOptions): Promise<Environment> {
  const { task } = options;
  try {
    return await prepare(await candidateFor(planner, options), options);
  } catch (error) {
    if (task.triage || task.issue !== undefined || !isStaleLockfile(error)) throw error;
    return prepare(await candidateFor(planner, { ...options, installIsCheck: true }), options);
  }
}

/** Why the job makes a poor check. Only a fallback that reports test by test can better one that runs. */
function objectionTo(run: CheckRun, fallback: Candidate): string | null {
  if (run.exitCode !== 0 && !run.timedOut && run.tests.every(({ status }) => status === 'unloadable')) {
    return 'failed before it ran any test';
  }
  if (!fallback.blueprint.plan.steps.some((step) => step.phase === 'check' && REPORTING_RUNNER.test(step.run)))
    return null;
  if (run.timedOut) return /cov/.test(run.command) ? 'is slow under coverage' : null;
  return run.runners.length === 0 ? 'gives no results test by test' : null;
}

/** Rejects with `SetupFailure` when the manifests' check would serve better. */
async function tryOut(environment: Environment, fallback: Candidate): Promise<void> {
  const workspace = await environment.open();
  const run = await runCheck(workspace, { timeoutMs: TRIAL_MS, registries: true }).finally(() => workspace.close());
  const objection = objectionTo(run, fallback);
  if (objection === null) return;
  await environment.dispose();
  throw new SetupFailure(`\`${oneLine(run.command, 120)}\` ${objection}.`, run.command, run.output);
}

async function prepareMainJob(job: Job, ofManifests: Planner, options: PrepareOptions): Promise<Environment> {
  const ofWorkflow = await workflowPlanner(job, options);
  const main = await candidateFor(
    async (project) => withTestsOnly(project, await ofWorkflow(project)),
    options,
    'main job',
  );
  // The fallback is cached under the job's name, so its presence says that the job has been tried.
  const fallback = await candidateFor(ofManifests, options, main.layer);
  if (!hasCheck(fallback)) return prepare(main, options);
  const found = (await findEnvironment(fallback, options)) ?? (await findEnvironment(main, options));
  if (found) return found;
  try {
    const environment = await buildEnvironment(main, options);
    if (!options.installIsCheck) await tryOut(environment, fallback);
    return environment;
  } catch (error) {
    if (!(error instanceof SetupFailure)) throw error;
    const note = `The job "${job.job}" was passed over for the manifests: ${error.message}`;
    options.onProgress?.(note);
    if (options.task.trusted) await options.driver.layers.remove(main.layer);
    return buildEnvironment(fallback, options, [note]);
  }
}

/** Installs the task's commit, or finds it installed. Rejects with `SetupFailure` when it cannot be. */
export async function prepareEnvironment(options: PrepareOptions): Promise<Environment> {
  const { repository, task, config } = options;
  const { check } = task;
  if (check.kind === 'workflow') return prepareBlamingLockfile(await workflowPlanner(check, options), options);
  const ofManifests: Planner = (project) => blueprintOfManifests(project, check, config);
  if (check.kind === 'command' && CHECKS_LOCKFILE.test(check.command))
    return prepareBlamingLockfile(ofManifests, options);
  const isOpen = check.kind === 'detect' && !check.cwd && config.setup.test === undefined;
  const job = isOpen ? await findMainTestJob(repository, task.commit) : null;
  if (job) return prepareMainJob(job, ofManifests, options);
  const candidate = await candidateFor(ofManifests, options);
  if (!hasCheck(candidate)) throw noCheckFailure();
  return prepare(candidate, options);
}
