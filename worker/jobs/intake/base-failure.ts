import type { Failure, SubjectOf } from '../../../src/domain/job.ts';
import { listBranchRuns } from '../../../src/github/actions.ts';
import { isRed } from '../../../src/github/ci-names.ts';
import { redRunOf } from '../../../src/webhooks/ci-events.ts';
import { findCauses } from './causes.ts';
import type { Intake } from './intake.ts';

/** The base branch's own failure, when its latest run of the same workflow failed for the same cause. */
export async function sameFailureOnBase(
  intake: Intake,
  base: string,
  failure: Failure,
): Promise<SubjectOf<'failure'> | null> {
  const { run, triage } = failure;
  if (run?.workflowId === undefined || !triage || triage.kind === 'unknown' || triage.runnerFault) return null;
  const runs = await listBranchRuns(intake.github, run.workflowId, base);
  const latest = runs.find(({ conclusion }) => conclusion === 'success' || isRed(conclusion));
  if (!latest || !isRed(latest.conclusion)) return null;
  const same = (await findCauses(intake, redRunOf(latest), latest.head_sha)).find(
    (cause) => cause.triage?.signature === triage.signature,
  );
  return same ? { kind: 'failure', branch: base, commit: latest.head_sha, fork: false, failure: same } : null;
}
