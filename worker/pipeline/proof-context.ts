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

/** What a proof may ask of the world around its own job: the control run, and the other jobs. */
export function proofContext(
  { job: own }: Pick<Environment, 'job'>,
  control: Control | null,
  options: ControlOptions,
): Pick<ProofRequest, 'control' | 'otherJobs'> {
  const { repository, repositories, task } = options;
  async function otherJobs(changedFiles: readonly string[]): Promise<OtherJob[]> {
    const jobs = await listCheckJobs(repository, task.commit, { repositories, changedFiles });
    // Linters are quick, so they go first.
    return jobs
      .filter(({ path, job }) => path !== own?.path || job !== own.job)
      .sort((a, b) => Number(a.runsTests) - Number(b.runsTests))
      .map((job) => ({ name: job.job, setUp: (budget) => setUpOther(job, options, budget) }));
  }
  return { control: goodCommitOf(control), otherJobs };
}
