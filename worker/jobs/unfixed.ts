import type { Outcome, RepairResult } from '../../src/domain/result.ts';
import { folded, paragraphs } from '../report/parts.ts';
import type { Run } from './context.ts';
import { type Ending, keptPatch } from './ending.ts';
import { giveTryBack } from './intake/follow-up.ts';
import { rerunOnce } from './workflows/rerun.ts';

const HEADLINES: Record<Outcome, string> = {
  fixed: 'Fixed',
  not_fixed: 'No fix was proven',
  not_reproduced: 'The failure did not reproduce',
  flaky: 'The failure is flaky',
  infrastructure: 'The failure is not in the code',
  setup_failed: 'The project could not be set up',
  needs_info: 'More information is needed',
  answered: 'Answered',
  cancelled: 'Cancelled',
};

export async function explainUnfixed(run: Run, result: RepairResult): Promise<Ending> {
  const { subject, runId, followUp } = run.job;
  const { run: attempt, triage } = (followUp ?? (subject.kind === 'failure' ? subject : null))?.failure ?? {};
  // The model's outage is an infrastructure fault too, but running CI again cannot mend that one.
  const passing =
    result.outcome === 'flaky' || (result.outcome === 'infrastructure' && triage?.kind === 'infrastructure');
  const asked = passing && attempt && !run.config.dryRun && (await rerunOnce(run, runId, attempt));
  if (asked) await giveTryBack(run);
  const text = paragraphs(
    result.report,
    asked && 'GitHub was asked to rerun the failed jobs, once.',
    result.patch && folded('The unproven patch', keptPatch(runId, result.patch, run.settings.publicUrl)),
  );
  return { kind: result.outcome, headline: HEADLINES[result.outcome], text, headed: true };
}
