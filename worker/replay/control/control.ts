import { failuresOf, type JobRun } from '../../../src/domain/check-run.ts';
import { UsageError } from '../../../src/domain/errors.ts';
import { findCommit } from '../../code/git/trees.ts';
import { type Environment, SetupFailure, type Workspace } from '../environment/workspace.ts';
import { triageText } from '../log/triage.ts';
import { listDependencies } from './dependencies.ts';
import { type ControlResult, readResult, writeResult } from './results.ts';
import { isGreen, isRed, passesStep, sameFailure } from './same-failure.ts';
import { type SetUpOptions, setUpJob } from './set-up.ts';

export interface ControlOptions extends SetUpOptions {
  timeoutMs: number;
}

/** The task's job at an earlier commit. Each run resolves to null when the job cannot be planned there. */
export interface Control {
  readonly commit: string;
  /** False when there is no green commit, and the parent stands in for one. */
  readonly wasGreenInCi: boolean;
  /** When CI passed it, as an ISO time. */
  readonly date: string;
  /** With the same dependencies as the failed run. Given that run, a cached result counts only if it still fits. */
  now(failed?: JobRun): Promise<JobRun | null>;
  /** Where the green commit is the failing one, the failed run is the control with today's dependencies. */
  adopt(run: JobRun, workspace: Workspace): Promise<void>;
  /** The same as `now`, if it has been run or is cached. */
  known(): Promise<JobRun | null>;
  /** With the dependencies of `date`. Null too when they cannot be other than today's. */
  onItsDay(failed?: JobRun): Promise<JobRun | null>;
  /** With the dependencies of any time, and a list of them. */
  asOf(time: string | undefined): Promise<ControlResult | null>;
}

const HOUR_MS = 3_600_000;

/** This machine may have changed since the result was stored: a host, a package or a toolchain may be gone. */
function stillFits({ run }: ControlResult, failed: JobRun): boolean {
  if (isRed(run)) return sameFailure(run, failed);
  const isCheck = failed.failedStep?.phase === 'check' && failed.failedStep.obstacle === undefined;
  const isAboutCode =
    failuresOf(failed).length > 0 || /^(compile|type|lint|format)$/.test(triageText(failed.output).kind);
  return (
    isCheck &&
    passesStep(run, failed) &&
    isAboutCode &&
    failed.steps.every((step) => step === failed.failedStep || step.outcome !== 'failure') &&
    failed.differences.every((difference) => run.differences.includes(difference)) &&
    failed.network.refused.every((host) => run.network.refused.includes(host))
  );
}

async function runListed(
  environment: Environment,
  commit: string,
  timeoutMs: number,
  asOf?: string,
): Promise<ControlResult> {
  let dependencies: ControlResult['dependencies'] = [];
  const run = await environment.runJob(commit, {
    timeoutMs,
    asOf,
    async after(workspace) {
      dependencies = await listDependencies(workspace);
    },
  });
  return { run, dependencies };
}

/** CI's log is of the failed commit's workflow, so it says nothing about another version of it. */
async function runApart(
  options: ControlOptions,
  commit: string,
  asOf: string | undefined,
): Promise<ControlResult | null> {
  const ciRun = options.task.ciRun && { ...options.task.ciRun, failedStep: undefined };
  const task = { ...options.task, commit, asOf, ciRun, triage: undefined };
  const environment = await setUpJob({ ...options, task, ciLog: undefined });
  try {
    const isOtherCheck = task.check.kind === 'workflow' && environment.job === null;
    return isOtherCheck ? null : await runListed(environment, commit, options.timeoutMs);
  } finally {
    await environment.dispose();
  }
}

/** `environment`, the failed commit's, is used again unless the workflows differ between the two commits. */
export async function openControl(options: ControlOptions, environment: Environment): Promise<Control | null> {
  const { repository, task, timeoutMs, onProgress } = options;
  const commit = task.goodCommit ?? (await findCommit(repository, `${task.commit}^`));
  if (commit === null) return null;
  const seconds = await repository.git(['log', '-1', '--format=%ct', commit], { decidedBy: [commit] });
  const date = task.goodAt ?? new Date(Number(seconds.toString()) * 1000).toISOString();
  const results = new Map<string | undefined, Promise<ControlResult | null>>();

  async function run(at: string, asOf: string | undefined, failed?: JobRun): Promise<ControlResult | null> {
    const stored = await readResult(options, at, asOf);
    if (stored && (!failed || stillFits(stored, failed))) return stored;
    onProgress?.(`Running the job at ${at.slice(0, 7)}${asOf ? ` with the dependencies of ${asOf}` : ''}`);
    const changes = await repository.changes(at, task.commit);
    const isSameJob = !changes.some(({ path }) => path.startsWith('.github/'));
    try {
      const result = await (isSameJob ? runListed(environment, at, timeoutMs, asOf) : runApart(options, at, asOf));
      if (result) await writeResult(options, at, asOf, result);
      return result;
    } catch (error) {
      if (error instanceof SetupFailure || error instanceof UsageError) return null;
      throw error;
    }
  }

  const once = (asOf: string | undefined, failed?: JobRun): Promise<ControlResult | null> => {
    const result = results.get(asOf) ?? run(commit, asOf, failed);
    results.set(asOf, result);
    return result;
  };

  return {
    commit,
    wasGreenInCi: task.goodCommit !== undefined,
    date,
    asOf: (time) => once(time),
    now: async (failed) => (await once(task.asOf, failed))?.run ?? null,
    known: async () => (await (results.get(task.asOf) ?? readResult(options, commit, task.asOf)))?.run ?? null,
    async adopt(run, workspace) {
      if (commit !== task.commit) return;
      results.set(task.asOf, Promise.resolve({ run, dependencies: await listDependencies(workspace) }));
    },
    async onItsDay(failed) {
      const today = await once(task.asOf, failed);
      const installs = today?.run.steps.some(({ phase }) => phase === 'install') || today?.run.network.reached.length;
      const isEarlier = Date.parse(date) + HOUR_MS < (task.asOf ? Date.parse(task.asOf) : Date.now());
      return installs && isEarlier ? ((await once(date, failed))?.run ?? null) : null;
    },
  };
}

/** The run that speaks for the green commit: with today's dependencies if that passes, or else with its own day's. */
export async function bestRunOf(control: Control | null): Promise<JobRun | null> {
  const now = control?.wasGreenInCi ? await control.now() : null;
  return !now || isGreen(now) ? now : ((await control?.onItsDay()) ?? now);
}
