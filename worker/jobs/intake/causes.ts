import { UsageError } from '../../../src/domain/errors.ts';
import type { Failure } from '../../../src/domain/job.ts';
import type { Triage } from '../../../src/domain/triage.ts';
import { type FailedJob, listFailedJobs, streamJobLog } from '../../../src/github/actions.ts';
import type { GitHub } from '../../../src/github/app.ts';
import { isDeliberateEvent, isSignatureCheck } from '../../../src/github/ci-names.ts';
import type { RedRun } from '../../../src/webhooks/trigger.ts';
import { triageLog } from '../../replay/log/triage.ts';
import { standingsIn } from '../workflows/standing.ts';
import { cloneOf, type Intake } from './intake.ts';

/** For when CI does not say what failed: whatever the repository's own tests show. */
export const UNKNOWN_FAILURE: Failure = { name: 'the tests', check: { kind: 'detect' } };

/** More causes than this in one run mean that something else is wrong. */
const MAX_CAUSES = 3;
const DOWNLOADS_AT_ONCE = 4;
const OTHER_SYSTEM = /windows|macos/i;

/** Undefined for a log that has expired or is past the size limit; the job can be replayed without it. */
async function triageJob(github: GitHub, job: FailedJob): Promise<Triage | undefined> {
  const log = await streamJobLog(github, job.id);
  if (!log) return undefined;
  const triage = await triageLog(log).catch((error: unknown) => {
    if (error instanceof UsageError) return undefined;
    throw error;
  });
  // The log of a job that ran out of time says only that it was cancelled.
  const timeout = { kind: 'timeout', reason: 'The job ran past its time limit.', runnerFault: false } as const;
  return triage && job.timedOut ? { ...triage, ...timeout } : triage;
}

async function readFailure(github: GitHub, run: RedRun, job: FailedJob): Promise<Failure> {
  const { id, attempt, workflowId, path, event } = run;
  return {
    name: job.name,
    url: job.url ?? run.url,
    check: path ? { kind: 'workflow', path, job: job.name, event } : { kind: 'detect' },
    triage: isSignatureCheck(job.name) ? undefined : await triageJob(github, job),
    run: { id, attempt, workflowId },
  };
}

/** Leaves out deployments and jobs that are allowed to fail. */
async function onlyRepairable(intake: Intake, run: RedRun, commit: string, jobs: FailedJob[]): Promise<FailedJob[]> {
  const { path, event } = run;
  if (!path || jobs.length === 0) return jobs;
  const clone = await cloneOf(intake);
  const standingOf = standingsIn({ repository: clone.repository, commit: await clone.fetch(commit), path, event });
  const repairable: FailedJob[] = [];
  for (const job of jobs) {
    const standing = await standingOf(job.name);
    if (!standing.deploys && !standing.mayFail) repairable.push(job);
    else intake.log.info({ job: job.name, ...standing }, 'Left a failed job alone');
  }
  return repairable;
}

/** One failure for each distinct cause in a red run, from a Linux job where there is one. */
export async function findCauses(intake: Intake, run: RedRun, commit: string): Promise<Failure[]> {
  const { github } = intake;
  if (isDeliberateEvent(run.event)) return [];
  const failed = await listFailedJobs(github, run);
  if (!failed) return run.cancelled ? [] : [{ ...UNKNOWN_FAILURE, url: run.url, run }];
  const jobs = await onlyRepairable(intake, run, commit, failed);
  jobs.sort((a, b) => Number(OTHER_SYSTEM.test(a.name)) - Number(OTHER_SYSTEM.test(b.name)));
  const bySignature = new Map<string | undefined, Failure>();
  const signatureChecks: Failure[] = [];
  for (let first = 0; first < jobs.length; first += DOWNLOADS_AT_ONCE) {
    const batch = jobs.slice(first, first + DOWNLOADS_AT_ONCE).map((job) => readFailure(github, run, job));
    for (const failure of await Promise.all(batch)) {
      if (isSignatureCheck(failure.name)) signatureChecks.push(failure);
      else if (!bySignature.has(failure.triage?.signature)) bySignature.set(failure.triage?.signature, failure);
    }
  }
  // A job that only gathers the others' results fails for no cause of its own.
  const all = [...bySignature.values()];
  const explained = all.filter(({ triage }) => triage && triage.kind !== 'unknown');
  return [...signatureChecks, ...(explained.length > 0 ? explained.slice(0, MAX_CAUSES) : all.slice(0, 1))];
}
