import type { CheckRun } from '../../../src/domain/check-run.ts';
import { UsageError } from '../../../src/domain/errors.ts';
import { oneLine } from '../../../src/domain/text.ts';
import { runCheck } from '../../observe/runners/run-check.ts';
import { findMainTestJob } from '../workflow/main-job.ts';
import type { WorkflowJob } from '../workflow/plan-workflow.ts';
import { actionOf } from '../workflow/step-state.ts';
import { nullIfUnusable } from '../workflow/unusable.ts';
import { blueprintOfManifests, withInstallAsCheck } from './blueprint.ts';
import { buildEnvironment, type Candidate, candidateOf, findEnvironment, type Planner } from './environment.ts';
import type { LayerOptions } from './session.ts';
import { isStaleLockfile, noCheckFailure, unreplayableFailure } from './setup-failure.ts';
import { withTestsOnly } from './tests-only.ts';
import { WorkflowPlanner } from './workflow-planner.ts';
import { type Environment, SetupFailure } from './workspace.ts';

export interface PrepareOptions extends LayerOptions {
  /**
   * For a failure of the install itself. Only the toolchains are set up, and the install steps become the first
   * steps of the check, with the registries open to them.
   */
  installIsCheck?: boolean;
}

/** A check that cannot work here fails early. One that is still running after this long is taken to work. */
const TRIAL_MS = 60_000;
const CHECKS_LOCKFILE = /\b(npm ci|(pnpm|yarn|poetry|uv) (install|sync|lock|check))\b/;
const REPORTING_RUNNER = /\b(pytest|unittest|ctest|mvnw?|gradlew?|(go|cargo) test)\b/;

function workflowPlanner(job: WorkflowJob, options: PrepareOptions): Planner {
  const own = new WorkflowPlanner(options, job);
  return async (project, commit) => {
    const earlier =
      commit && (await new WorkflowPlanner(options, job, commit).blueprintOf(project).catch(nullIfUnusable));
    return earlier || own.blueprintOf(project);
  };
}

function candidateFor(
  planner: Planner,
  job: WorkflowJob | null,
  options: PrepareOptions,
  variant?: string,
): Promise<Candidate> {
  const chosen: Planner = options.installIsCheck ? (...given) => planner(...given).then(withInstallAsCheck) : planner;
  return candidateOf(chosen, job, options, variant);
}

/** Rejects with `SetupFailure` when it is plain before any step that the job cannot run here. */
function requireReplayable({ blueprint: { plan } }: Candidate): void {
  for (const step of plan.steps) {
    const action = actionOf(step);
    if (action?.kind === 'unreplayable' && !step.dispensable && !step.continueOnError)
      throw unreplayableFailure(step, action.reason);
  }
}

function hasCheck({ blueprint }: Candidate): boolean {
  return blueprint.plan.steps.some(({ phase }) => phase === 'check');
}

async function prepare(candidate: Candidate, options: PrepareOptions): Promise<Environment> {
  requireReplayable(candidate);
  return (await findEnvironment(candidate, options)) ?? buildEnvironment(candidate, options);
}

/** With no log or report to say otherwise, a stale lockfile is the check's own failure and not set-up's. */
async function prepareBlamingLockfile(
  planner: Planner,
  job: WorkflowJob | null,
  options: PrepareOptions,
): Promise<Environment> {
  const { task } = options;
  try {
    return await prepare(await candidateFor(planner, job, options), options);
  } catch (error) {
    if (task.triage || task.issue !== undefined || !isStaleLockfile(error)) throw error;
    return prepare(await candidateFor(planner, job, { ...options, installIsCheck: true }), options);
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

async function prepareMainJob(job: WorkflowJob, ofManifests: Planner, options: PrepareOptions): Promise<Environment> {
  const ofWorkflow = workflowPlanner(job, options);
  const narrowed: Planner = async (project, commit) => withTestsOnly(project, await ofWorkflow(project, commit));
  const main = await candidateFor(narrowed, job, options, 'main job');
  // The fallback is cached under the job's name, so its presence says that the job has been tried.
  const fallback = await candidateFor(ofManifests, null, options, main.layer);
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

/**
 * The one answer for a job that cannot be planned. A job that a person only named is their mistake to correct. One that
 * really failed in CI leaves the repository's usual tests, and the environment says that it is not that job.
 */
async function prepareNamedJob({ path, job, event }: WorkflowJob, options: PrepareOptions): Promise<Environment> {
  const { task } = options;
  const source = { path, job, event };
  try {
    return await prepareBlamingLockfile(workflowPlanner(source, options), source, options);
  } catch (error) {
    const isFromCi = (task.triage ?? task.ciRun) !== undefined;
    if (!(error instanceof UsageError && isFromCi)) throw error;
    const environment = await prepareEnvironment({
      ...options,
      ciLog: undefined,
      task: { ...task, check: { kind: 'detect' } },
    });
    environment.plan.differences.unshift(`The job could not be planned, so the usual tests were run. ${error.message}`);
    return environment;
  }
}

/** Installs the task's commit, or finds it installed. Rejects with `SetupFailure` when it cannot be. */
export async function prepareEnvironment(options: PrepareOptions): Promise<Environment> {
  const { repository, task, config, repositories } = options;
  const { check } = task;
  if (check.kind === 'workflow') return prepareNamedJob(check, options);
  const ofManifests: Planner = (project) => blueprintOfManifests(project, check, config);
  if (check.kind === 'command' && CHECKS_LOCKFILE.test(check.command))
    return prepareBlamingLockfile(ofManifests, null, options);
  const isOpen = check.kind === 'detect' && !check.cwd && config.setup.test === undefined;
  const job = isOpen ? await findMainTestJob(repository, task.commit, repositories) : null;
  if (job) return prepareMainJob(job, ofManifests, options);
  const candidate = await candidateFor(ofManifests, null, options);
  if (!hasCheck(candidate)) throw noCheckFailure();
  return prepare(candidate, options);
}
