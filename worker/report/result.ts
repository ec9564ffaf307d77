import { eventsOf, lastEvent } from '../../src/domain/events.ts';
import { codeBlock, codeSpan, inertTitle } from '../../src/domain/markdown.ts';
import type { RepairResult } from '../../src/domain/result.ts';
import type { Response } from '../../src/domain/revision.ts';
import type { RootCause } from '../../src/domain/root-cause.ts';
import { scrub } from '../../src/domain/scrub.ts';
import { clip, oneLine } from '../../src/domain/text.ts';
import { type Candidate, candidatesOf } from '../../src/runs/candidates.ts';
import { isSamePatch } from '../../src/runs/interdiff.ts';
import { usageOf } from '../../src/runs/trace.ts';
import { updatedPackages } from '../code/dependencies/update.ts';
import { CARRIED_OVER, completed, earlierWriteUp } from './earlier-fix.ts';
import { renderEnvironment } from './environment.ts';
import { renderCost, renderDifferences, renderRepeat } from './footer.ts';
import { bullets, folded, paragraphs, prose, section } from './parts.ts';
import { renderVerdict, renderVerification } from './proof.ts';
import { renderRerun } from './rerun.ts';
import { renderAnswer, repliesIn, responseTo } from './response.ts';
import { commitLink, renderChange, renderRootCause, renderUpdate } from './root-cause.ts';
import type { Ending, ReportedRun } from './run.ts';
import { usesConventionalCommits, withType } from './title.ts';

type Conclusion = Omit<RepairResult, 'runId' | 'usage'>;

const WORDING: Record<Exclude<Ending['outcome'], 'answered'>, { headline: string; advice: string }> = {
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
    advice: 'Fix that, or give the commands under `setup` in `.github/agent-fix.yml`, and run it again.',
  },
  needs_info: { headline: 'More information is needed.', advice: 'Add it to the report, and run it again.' },
  cancelled: { headline: 'Cancelled.', advice: 'Nothing was published. Ask again to start a new run.' },
};

/** Verified patches come first, and then the smallest. */
async function bestCandidate({ trace }: ReportedRun): Promise<(Candidate & { diff: string }) | undefined> {
  const candidates = await Promise.all(
    candidatesOf(trace.events).map(async (candidate) => ({
      ...candidate,
      diff: await trace.readBlob(candidate.patch),
    })),
  );
  const needsReview = (candidate: Candidate): number => Number(candidate.proof.verdict !== 'verified');
  return candidates.sort((a, b) => needsReview(a) - needsReview(b) || a.diff.length - b.diff.length)[0];
}

function fallbackTitle({ task, trace }: ReportedRun): string {
  const reproduction = lastEvent(trace.events, 'reproduction.finished')?.reproduction;
  const subject = task.issue?.trim().split('\n', 1)[0]?.replace(/^#+ */, '') || reproduction?.failingTests[0];
  return oneLine(subject ? `Fix: ${subject}` : `Fix the failure of ${reproduction?.command ?? 'the check'}`, 72);
}

async function titleOf(run: ReportedRun, { title }: RootCause): Promise<string> {
  const { repository, task, trace } = run;
  const plain = title || fallbackTitle(run);
  if (!(await usesConventionalCommits(repository, task.commit))) return plain;
  const kind = lastEvent(trace.events, 'reproduction.finished')?.reproduction.kind;
  return withType(plain, task.issue === undefined && (kind === 'format' || kind === 'lint') ? 'style' : 'fix');
}

async function responseOf(
  { task, trace, repository }: ReportedRun,
  { proof, rootCause }: Candidate,
): Promise<Response> {
  const replies = repliesIn(trace.events);
  if (!task.revision?.request) return replies;
  const start = await repository.applyPatch(task.commit, task.rerun?.patch ?? '');
  return responseTo(task.revision, rootCause, replies, !('tree' in start && start.tree === proof.tree));
}

async function fixed(run: ReportedRun, candidate: Candidate & { diff: string }): Promise<Conclusion> {
  const { task, repository } = run;
  const { events } = run.trace;
  const { proof, diff } = candidate;
  const reproduction = lastEvent(events, 'reproduction.finished')?.reproduction;
  const rootCause = completed(candidate.rootCause, task.revision && (await earlierWriteUp(run.services.store, task)));
  const symptom =
    rootCause.symptom || oneLine(task.issue?.trim().split('\n', 1)[0] ?? reproduction?.summary ?? '', 400);
  const update = task.issue === undefined ? renderUpdate(await updatedPackages(repository, task)) : '';
  const carried = lastEvent(events, 'attempt.finished')?.reason === CARRIED_OVER;
  const next = proof.verdict === 'verified' ? 'Review the patch and merge it.' : 'Judge that point before you merge.';
  return {
    outcome: 'fixed',
    verdict: proof.verdict,
    patch: diff,
    tree: proof.tree,
    title: await titleOf(run, rootCause),
    summary: paragraphs(renderVerdict(proof), await renderRerun(run, proof.tree), next),
    report: paragraphs(
      renderVerdict(proof),
      renderRootCause(task, { ...rootCause, symptom }, reproduction?.culprit ?? null, update),
      renderChange(rootCause, await repository.changes(task.commit, proof.tree ?? task.commit)),
      carried && CARRIED_OVER,
      renderVerification(proof),
      renderEnvironment(events, true),
      renderDifferences(events),
      renderRepeat(proof, task.check),
      renderCost(events),
    ),
    response: await responseOf(run, candidate),
  };
}

/** The set-up agent gives up with a reply that calls no tool. Nothing has checked what it says. */
function setUpAgentsView({ trace }: ReportedRun): string {
  const reply = eventsOf(trace.events, 'model.replied').findLast(({ purpose }) => purpose === 'setup')?.reply;
  if (!reply?.text || reply.calls.length > 0) return '';
  return `A model found no way to set the job up. Its view, unchecked: ${prose(reply.text, 600)}`;
}

function answered(run: ReportedRun, { reason }: Ending): Conclusion {
  const response = { ...repliesIn(run.trace.events), text: reason || undefined };
  const summary = paragraphs(renderAnswer(reason), 'No file was changed.');
  const title = fallbackTitle(run);
  return { outcome: 'answered', verdict: null, patch: '', tree: null, title, summary, report: summary, response };
}

/** The agent's latest changes, which may have been undone since. What a pull request already has is not among them. */
async function unprovenPatch({ trace, task }: ReportedRun): Promise<string> {
  for (const event of trace.events.toReversed()) {
    const patch = event.type === 'checkpoint.saved' ? await trace.readBlob(event.patch) : '';
    if (patch !== '' && !isSamePatch(task.rerun?.patch ?? '', patch)) return patch;
  }
  return '';
}

async function notFixed(run: ReportedRun, ending: Ending): Promise<Conclusion> {
  const { outcome, reason, advice, output } = ending;
  if (outcome === 'answered') return answered(run, ending);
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
    outcome === 'setup_failed' && setUpAgentsView(run),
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
    renderEnvironment(events, false),
    renderDifferences(events),
    renderCost(events),
  );
  return { outcome, verdict: refusal?.verdict ?? null, patch, tree: null, title: fallbackTitle(run), summary, report };
}

/** Derives a run's result from its trace. The model's own word on success plays no part. */
export async function resultOf(run: ReportedRun, ending: Ending): Promise<RepairResult> {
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
