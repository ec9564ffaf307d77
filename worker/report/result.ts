import { lastEvent } from '../../src/domain/events.ts';
import { codeBlock, codeSpan, inertTitle } from '../../src/domain/markdown.ts';
import type { RepairResult } from '../../src/domain/result.ts';
import { scrub } from '../../src/domain/scrub.ts';
import { clip, oneLine } from '../../src/domain/text.ts';
import { type Candidate, candidatesOf } from '../../src/runs/candidates.ts';
import { usageOf } from '../../src/runs/trace.ts';
import type { Ending } from '../pipeline/endings.ts';
import type { Run } from '../pipeline/run.ts';
import { renderCost, renderDifferences, renderRepeat } from './footer.ts';
import { bullets, folded, paragraphs, prose, section } from './parts.ts';
import { renderVerdict, renderVerification } from './proof.ts';
import { renderRerun } from './rerun.ts';
import { commitLink, renderRootCause } from './root-cause.ts';

type Conclusion = Omit<RepairResult, 'runId' | 'usage'>;

const WORDING: Record<Ending['outcome'], { headline: string; advice: string }> = {
  not_fixed: { headline: 'No proven fix.', advice: 'Rerun it with a hint, or raise the limits if one was reached.' },
  not_reproduced: {
    headline: 'The failure did not occur here.',
    advice: 'If it is not fixed already, say how to reproduce it, or set `setup` in `.github/agent-fix.yml`.',
  },
  flaky: {
    headline: 'The failure is flaky.',
    advice: 'To have a fix attempted, ask for one with a hint at the cause.',
  },
  infrastructure: { headline: 'The fault is not in the code.', advice: 'Run the job again.' },
  setup_failed: {
    headline: 'The project could not be set up.',
    advice: 'Mend that, or give the commands under `setup` in `.github/agent-fix.yml`, and run it again.',
  },
  needs_info: { headline: 'More information is needed.', advice: 'Add it to the report, and run it again.' },
  answered: { headline: 'No file was changed.', advice: '' },
  cancelled: { headline: 'Cancelled.', advice: 'Nothing was published. Ask again to start a new run.' },
};

/** Verified patches come first, and then the smallest. */
async function bestCandidate({ trace }: Run): Promise<(Candidate & { diff: string }) | undefined> {
  const candidates = await Promise.all(
    candidatesOf(trace.events).map(async (candidate) => ({
      ...candidate,
      diff: await trace.readBlob(candidate.patch),
    })),
  );
  const needsReview = (candidate: Candidate): number => Number(candidate.proof.verdict !== 'verified');
  return candidates.sort((a, b) => needsReview(a) - needsReview(b) || a.diff.length - b.diff.length)[0];
}

function fallbackTitle({ task, trace }: Run): string {
  const reproduction = lastEvent(trace.events, 'reproduction.finished')?.reproduction;
  const subject = task.issue?.trim().split('\n', 1)[0]?.replace(/^#+ */, '') || reproduction?.failingTests[0];
  return oneLine(subject ? `Fix: ${subject}` : `Fix the failure of ${reproduction?.command ?? 'the check'}`, 72);
}

async function fixed(run: Run, { proof, rootCause, diff }: Candidate & { diff: string }): Promise<Conclusion> {
  const { events } = run.trace;
  const reproduction = lastEvent(events, 'reproduction.finished')?.reproduction;
  const symptom = rootCause.symptom || oneLine(run.task.issue ?? reproduction?.summary ?? '', 400);
  const next = proof.verdict === 'verified' ? 'Review the patch and merge it.' : 'Judge that point before you merge.';
  return {
    outcome: 'fixed',
    verdict: proof.verdict,
    patch: diff,
    tree: proof.tree,
    title: rootCause.title || fallbackTitle(run),
    summary: paragraphs(renderVerdict(proof), await renderRerun(run, proof.tree), next),
    report: paragraphs(
      renderVerdict(proof),
      renderRootCause(run.task, { ...rootCause, symptom }, reproduction?.culprit ?? null),
      renderVerification(proof),
      renderDifferences(events),
      renderRepeat(proof, run.task.check),
      renderCost(events),
    ),
  };
}

/** The agent's latest changes, which may have been undone since. */
async function unprovenPatch({ trace }: Run): Promise<string> {
  for (const event of trace.events.toReversed()) {
    const patch = event.type === 'checkpoint.saved' ? await trace.readBlob(event.patch) : '';
    if (patch !== '') return patch;
  }
  return '';
}

async function notFixed(run: Run, { outcome, reason, advice, output }: Ending): Promise<Conclusion> {
  const { events, runId } = run.trace;
  const reproduction = lastEvent(events, 'reproduction.finished')?.reproduction;
  const proof = lastEvent(events, 'proof.finished')?.proof;
  const refusal = proof?.verdict === 'refused' ? proof : undefined;
  const patch = await unprovenPatch(run);
  const summary = paragraphs(
    `**${WORDING[outcome].headline}** ${prose(reason, 2000)}`,
    refusal && `The last patch was refused:\n\n${bullets(refusal.reasons, 3)}`,
    await renderRerun(run, null),
    patch && `The unproven patch is kept: ${codeSpan(`agent-fix runs show ${runId} --patch`)}`,
    advice ?? WORDING[outcome].advice,
  );
  const evidence = clip(output ?? reproduction?.evidence ?? '', 8000);
  const reproduced = paragraphs(
    reproduction && !reason.includes(reproduction.summary) && prose(reproduction.summary),
    reproduction?.culprit && `Bisection points to ${commitLink(run.task, reproduction.culprit)}.`,
    evidence && folded('Evidence', codeBlock(evidence)),
  );
  const report = paragraphs(
    summary,
    section('Reproduction', reproduced),
    renderDifferences(events),
    renderCost(events),
  );
  return { outcome, verdict: refusal?.verdict ?? null, patch, tree: null, title: fallbackTitle(run), summary, report };
}

/** Derives a run's result from its trace. The model's own word on success plays no part. */
export async function resultOf(run: Run, ending: Ending): Promise<RepairResult> {
  const candidate = ending.outcome === 'cancelled' ? undefined : await bestCandidate(run);
  const conclusion = await (candidate ? fixed(run, candidate) : notFixed(run, ending));
  return {
    runId: run.trace.runId,
    ...conclusion,
    title: inertTitle(scrub(conclusion.title)),
    summary: scrub(conclusion.summary),
    report: scrub(conclusion.report),
    usage: usageOf(run.trace.events),
  };
}
