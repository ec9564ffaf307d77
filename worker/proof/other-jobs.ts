import type { CheckRun } from '../../src/domain/check-run.ts';
import { UsageError } from '../../src/domain/errors.ts';
import type { Proof, ProofRun } from '../../src/domain/proof.ts';
import type { Phase } from '../../src/domain/proof-phases.ts';
import { oneLine } from '../../src/domain/text.ts';
import { SetupFailure } from '../replay/environment/workspace.ts';
import { examine, examineForHarm } from './examine.ts';
import { createExecutor, type ExecutorOptions } from './executor.ts';
import { changedTests, type Job, limitsOf, startTrial, stepsNotRun } from './job.ts';
import { testEdits } from './patch/edits.ts';
import type { Patch } from './patch/trees.ts';
import { note, type Remark, refuse, refuses } from './remarks.ts';
import { passed } from './results.ts';

/** A job that the changed files would start in CI. */
export interface OtherJob {
  name: string;
  /** Rejects with `SetupFailure` or `UsageError` when it cannot be replayed. The caller disposes of it. */
  setUp(signal: AbortSignal): Promise<Job>;
}

/** What one or more jobs showed. */
export interface Showing {
  remarks: Remark[];
  runs: ProofRun[];
  tests: Proof['tests'];
}

export interface OtherJobsOptions extends ExecutorOptions {
  /** For all of them together, set-up included. */
  budgetMs: number;
}

const AS_OTHER_JOB: Readonly<Record<string, Phase>> = {
  after: 'other job',
  'after, again': 'other job',
  before: 'other job at the base',
};

function asOtherJob(name: string, runs: readonly ProofRun[]): ProofRun[] {
  return runs.map((run) => ({ ...run, phase: AS_OTHER_JOB[run.phase] ?? run.phase, subject: name }));
}

function inJob(name: string, remarks: readonly Remark[]): Remark[] {
  return remarks.map((remark) => ({ ...remark, text: `In the job "${name}": ${remark.text}` }));
}

function lacksFailingTest({ remarks }: Pick<Showing, 'remarks'>): boolean {
  return remarks.some(({ topic, weight }) => topic === 'no failing test' && weight === 'review');
}

function mayRunPatchTests({ edits }: Patch, { tests }: CheckRun): boolean {
  const paths = testEdits(edits).map(({ path }) => path);
  return paths.length > 0 && (tests.length === 0 || tests.some(({ file }) => !file || paths.includes(file)));
}

/** The proof so far, with one more job. The job that runs the patch's new test takes the lead, if the first did not. */
async function withJob(
  sofar: Showing,
  name: string,
  job: Job,
  patch: Patch,
  options: ExecutorOptions,
): Promise<Showing> {
  const executor = createExecutor(job.environment, options);
  const joined = (remarks: readonly Remark[]): Showing => ({
    ...sofar,
    remarks: [...sofar.remarks, ...inJob(name, remarks)],
    runs: [...sofar.runs, ...asOtherJob(name, executor.log)],
  });
  try {
    const after = await executor.job({ phase: 'after', side: 'patched', tree: patch.tree });
    const checks = after.steps?.filter(({ phase }) => phase === 'check') ?? [];
    if (passed(after) && !checks.some(({ outcome }) => outcome === 'success')) {
      return {
        ...sofar,
        remarks: [...sofar.remarks, note(`The job "${name}" was not run. None of its checks can be replayed.`)],
      };
    }
    const mayLead = lacksFailingTest(sofar) && mayRunPatchTests(patch, after);
    if (passed(after) && !mayLead) return joined(stepsNotRun(undefined, after));
    const before = await executor.job({ phase: 'before', side: 'base', tree: patch.base });
    const trial = await startTrial({ patch, executor, before, after, control: job.control });
    const examination = mayLead ? await examine(trial) : null;
    if (!examination || !(examination.evidence.targets.length > 0 || examination.evidence.command)) {
      return joined(passed(after) ? [] : await examineForHarm(trial));
    }
    const kept = sofar.remarks.filter((remark) => remark.weight !== 'note' && remark.topic !== 'no failing test');
    const ran = sofar.runs.filter(({ phase }) => phase !== 'new tests, old source');
    return {
      remarks: [...kept, ...examination.remarks, ...limitsOf(trial)],
      runs: [
        ...executor.log.map((run) => ({ subject: name, ...run })),
        ...ran.map((run) => ({ ...run, phase: AS_OTHER_JOB[run.phase] ?? run.phase })),
      ],
      tests: changedTests(trial, examination.evidence),
    };
  } catch (error) {
    if (!(error instanceof SetupFailure)) throw error;
    return joined([refuse(`With the patch, the project no longer installs. ${error.message}`)]);
  } finally {
    await executor.close();
  }
}

/** Runs the other jobs on the patched tree for as long as the budget lasts, and names each one that was not run. */
export async function withOtherJobs(
  first: Showing,
  jobs: readonly OtherJob[],
  patch: Patch,
  { budgetMs, ...options }: OtherJobsOptions,
): Promise<Showing> {
  const clock = new AbortController();
  const timer = setTimeout(() => clock.abort(), budgetMs);
  let showing = first;
  try {
    for (const { name, setUp } of jobs) {
      if (refuses(showing.remarks)) break;
      try {
        clock.signal.throwIfAborted();
        const job = await setUp(clock.signal);
        showing = await withJob(showing, name, job, patch, options).finally(() => job.environment.dispose());
      } catch (error) {
        const isUnreplayable = error instanceof SetupFailure || error instanceof UsageError;
        if (!isUnreplayable && !clock.signal.aborted) throw error;
        const why = isUnreplayable && !clock.signal.aborted ? oneLine(error.message, 200) : 'There was no time left.';
        showing = { ...showing, remarks: [...showing.remarks, note(`The job "${name}" was not run. ${why}`)] };
      }
    }
    return showing;
  } finally {
    clearTimeout(timer);
  }
}
