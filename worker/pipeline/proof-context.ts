import { setTimeout as sleep } from 'node:timers/promises';
import { UsageError } from '../../src/domain/errors.ts';
import type { Job } from '../proof/job.ts';
import type { OtherJob } from '../proof/other-jobs.ts';
import type { ProofRequest } from '../proof/prove.ts';
import type { GoodCommit } from '../proof/trial.ts';
import { bestRunOf, type Control, type ControlOptions, openControl } from '../replay/control/control.ts';
import { setUpJob } from '../replay/control/set-up.ts';
import type { Environment } from '../replay/environment/workspace.ts';
import { listCheckJobs } from '../replay/workflow/main-job.ts';
import type { WorkflowJob } from '../replay/workflow/plan-workflow.ts';

const MOST_PREPARED_JOBS = 4;
const PATIENCE_MS = 60_000;

/** The control run counts only at a commit that CI is known to have passed. */
function goodCommitOf(control: Control | null): GoodCommit | undefined {
  return control?.wasGreenInCi ? { commit: control.commit, run: () => bestRunOf(control) } : undefined;
}

async function setUpOther({ path, job, event }: WorkflowJob, given: ControlOptions, budget: AbortSignal): Promise<Job> {
  if (given.task.check.kind === 'command') {
    throw new UsageError('A command was given in place of a job.', 'Give --workflow and --job to have CI replayed.');
  }
  // The log, and all that was read from it, belong to the job that failed.
  const options: ControlOptions = {
    ...given,
    task: { ...given.task, check: { kind: 'workflow', path, job, event }, triage: undefined, ciRun: undefined },
    ciLog: undefined,
    recipe: undefined,
    signal: given.signal ? AbortSignal.any([given.signal, budget]) : budget,
  };
  const environment = await setUpJob(options);
  return { environment, control: goodCommitOf(await openControl(options, environment)) };
}

/** Without `changedFiles`, every other job. Linters are quick, so they go first. */
async function otherJobsOf(
  { job: own }: Pick<Environment, 'job'>,
  options: ControlOptions,
  changedFiles?: readonly string[],
): Promise<OtherJob[]> {
  const { repository, repositories, task } = options;
  const jobs = await listCheckJobs(repository, task.commit, { repositories, changedFiles });
  return jobs
    .filter(({ path, job }) => path !== own?.path || job !== own.job)
    .sort((a, b) => Number(a.runsTests) - Number(b.runsTests))
    .map((job) => ({ name: job.job, setUp: (budget) => setUpOther(job, options, budget) }));
}

/** What a proof may ask of the world around its own job: the control run, and the other jobs. */
export function proofContext(
  environment: Pick<Environment, 'job'>,
  control: Control | null,
  options: ControlOptions,
): Pick<ProofRequest, 'control'> & Required<Pick<ProofRequest, 'otherJobs'>> {
  return { control: goodCommitOf(control), otherJobs: (changed) => otherJobsOf(environment, options, changed) };
}

/** Other jobs that are being installed into the cache, which no patch has a bearing on. */
export interface Preparation {
  /** Lets the install in hand end, and starts no other. */
  finish(): Promise<unknown>;
  cancel(): Promise<void>;
}

/** A fork's installs are not cached, so there is nothing to prepare for one. */
export function prepareOtherJobs(environment: Pick<Environment, 'job'>, options: ControlOptions): Preparation {
  const cancelled = new AbortController();
  let isWanted = options.task.trusted;
  async function prepare(): Promise<void> {
    const jobs = await otherJobsOf(environment, { ...options, onProgress: undefined });
    for (const { setUp } of jobs.slice(0, MOST_PREPARED_JOBS)) {
      if (isWanted) await (await setUp(cancelled.signal)).environment.dispose();
    }
  }
  // Whatever fails here fails again in the proof, which reports it.
  const prepared = prepare().catch(() => {});
  return {
    finish() {
      isWanted = false;
      return Promise.race([prepared, sleep(PATIENCE_MS, undefined, { ref: false })]);
    },
    cancel() {
      isWanted = false;
      cancelled.abort();
      return prepared;
    },
  };
}
