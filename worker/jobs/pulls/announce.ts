import { codeSpan } from '../../../src/domain/markdown.ts';
import type { RepairResult } from '../../../src/domain/result.ts';
import type { PullLink } from '../../../src/github/pulls.ts';
import { trackPull } from '../../../src/queue/open-pulls.ts';
import { folded, paragraphs } from '../../report/parts.ts';
import type { Assignment } from '../assignment.ts';
import type { Candidate } from '../candidate.ts';
import type { Run } from '../context.ts';
import { type Ending, keptPatch } from '../ending.ts';
import { recordPublication } from '../life.ts';
import { describeComingCi } from '../workflows/started.ts';
import { respond } from './respond.ts';
import { needsUpdate, standingOf } from './standing.ts';

export const APPLY = '`/agent-fix apply`';

/** A proven fix that goes into the comment, since it may not or cannot be pushed. */
export function withheld({ settings }: Run, { runId, patch, report }: RepairResult, why: string): Ending {
  const text = paragraphs(why, keptPatch(runId, patch, settings.publicUrl), folded('The cause and the proof', report));
  return { kind: 'withheld', headline: 'A fix was found, but not pushed', text };
}

/** Notes what was pushed, for `apply`, for the next revision and for when the target branch moves. */
export async function rememberFix(run: Run, assignment: Assignment, candidate: Candidate): Promise<void> {
  const { state, job, caseId } = run;
  const known = await state.cases.get(job.repositoryId, caseId);
  const earlier = known?.published;
  const newBase = assignment.pullNumber === undefined ? assignment.shownOn : undefined;
  // A fix that brings CI's merge with it was proven on that merge, but builds on the branch's own commit.
  const unmoved = known?.provenOn === candidate.provenOn;
  const basedOn = newBase ?? (unmoved && earlier ? earlier.basedOn : candidate.provenOn);
  const runId = assignment.whole && earlier ? earlier.runId : job.runId;
  const published = { runId, tree: candidate.tree, basedOn };
  await state.cases.update(job.repositoryId, caseId, { provenOn: candidate.provenOn, published, fruitless: [] });
}

function deedOf({ pullNumber, update, base }: Assignment, number: number): string {
  if (pullNumber === undefined) return `Opened #${number}`;
  if (update === 'rebase') return `Moved the fix onto the rewritten ${codeSpan(base)} in #${number}`;
  return update ? `Merged ${codeSpan(base)} into #${number}` : `Added a commit to #${number}`;
}

async function conflictsByNow({ clone, state, job, caseId }: Run, { branch, base }: Assignment): Promise<boolean> {
  const [tip, target] = [await clone.tip(branch), await clone.tip(base)];
  if (!tip || !target) return false;
  const known = await state.cases.get(job.repositoryId, caseId);
  return needsUpdate(await standingOf(clone, known, await clone.fetch(tip), await clone.fetch(target)));
}

/** Ends a run whose commit is on our pull request. */
export async function announce(
  run: Run,
  assignment: Assignment,
  { number, url }: PullLink,
  candidate: Candidate,
  result: RepairResult,
): Promise<Ending> {
  const { state, job, clone } = run;
  const { base, pullNumber } = assignment;
  await recordPublication(run, { deed: pullNumber ? 'revised' : 'opened', number, url, verdict: candidate.verdict });
  await rememberFix(run, assignment, candidate);
  await trackPull(state.redis, job.repositoryId, { number, base });
  const deed = deedOf(assignment, number);
  const said = pullNumber ? `Changed in ${await clone.tip(assignment.branch)}.` : `${deed} for this.`;
  await respond(run, assignment, result, { said, tree: pullNumber ? candidate.tree : undefined });

  const stale = await conflictsByNow(run, assignment);
  const applicable = job.subject.kind === 'failure' && !stale;
  const headline =
    candidate.verdict === 'verified' ? 'Fixed and verified' : 'Fixed, with a point that a person must judge';
  return {
    kind: 'fixed',
    headline: stale ? 'Fixed, but its target branch has moved' : headline,
    text: paragraphs(
      `${deed}, which has the cause and the proof. ${await describeComingCi(clone, { ...assignment, parent: candidate.parent }, candidate.tree)}`,
      stale && `${codeSpan(base)} changed during the run, so the pull request needs an update before it can be merged.`,
      applicable && `To put the fix straight on ${codeSpan(base)}, comment ${APPLY} or press Apply on the check run.`,
      candidate.verdict === result.verdict && result.summary,
    ),
    applicable,
  };
}
