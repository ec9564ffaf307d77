import { inertTitle } from '../../src/domain/markdown.ts';
import type { RepairResult } from '../../src/domain/result.ts';
import { newBody, revisedBody } from '../../src/github/pull-body.ts';
import { ensureDraft, ensurePull, ensurePullBody, getPull, type Pull, type PullLink } from '../../src/github/pulls.ts';
import { withLock } from '../../src/queue/lock.ts';
import { folded, paragraphs } from '../report/parts.ts';
import type { Assignment } from './assignment.ts';
import { type Candidate, moveCandidate, provenCandidate, treeOf } from './candidate.ts';
import type { Run } from './context.ts';
import { cancelled, declined, type Ending, failed, keptPatch, RERUN } from './ending.ts';
import { recordPublication } from './life.ts';
import { holdsOnlyOurCommits } from './own-commits.ts';
import { listOwnPulls, whyTooMany, whyWithdrawn } from './preflight.ts';
import { pullText, readTemplate } from './pull-text.ts';
import { findOwnCommit, pushCandidate } from './push.ts';

/** A proven fix that goes into the comment, since it may not or cannot be pushed. */
function withheld({ runId, patch, report }: RepairResult, why: string): Ending {
  const text = paragraphs(why, keptPatch(runId, patch), folded('The cause and the proof', report));
  return { kind: 'withheld', headline: 'A fix was found, but not pushed', text };
}

async function announce(
  run: Run,
  { number, url }: PullLink,
  candidate: Candidate,
  result: RepairResult,
  deed: 'opened' | 'revised',
): Promise<Ending> {
  const { repositoryId } = run.job;
  await recordPublication(run, { deed, number, url, verdict: candidate.verdict });
  await run.state.cases.update(repositoryId, run.caseId, { provenOn: candidate.provenOn, fruitless: [] });
  const verified = candidate.verdict === 'verified';
  return {
    kind: 'fixed',
    headline: verified ? 'Fixed and verified' : 'Fixed, with a point that a person must judge',
    text: paragraphs(
      `${deed === 'opened' ? 'Opened' : 'Added a commit to'} #${number}, which has the cause and the proof. The repository's own CI on it is pending.`,
      candidate.verdict === result.verdict && result.summary,
    ),
  };
}

async function findTwin(run: Run, others: readonly Pull[], base: string, tree: string): Promise<Pull | null> {
  for (const pull of others.filter((other) => other.base === base)) {
    if ((await treeOf(run, await run.clone.fetch(pull.commit))) === tree) return pull;
  }
  return null;
}

async function openPull(run: Run, assignment: Assignment, candidate: Candidate, result: RepairResult): Promise<Ending> {
  const { branch, base } = assignment;
  const tip = await run.clone.tip(branch);
  if (!(await findOwnCommit(run, candidate.parent, tip))) {
    const others = await listOwnPulls(run);
    const twin = await findTwin(run, others, base, candidate.tree);
    if (twin)
      return declined('The same fix is already open', `#${twin.number} holds exactly this change. Please review it.`);
    const taken =
      !(await holdsOnlyOurCommits(run, tip, base)) && `Someone else has pushed to \`${branch}\`. Comment ${RERUN}.`;
    const obstacle =
      taken || whyTooMany(run, others) || (await pushCandidate(run, assignment, tip, candidate, result.title));
    if (obstacle) return withheld(result, obstacle);
  }
  const body = newBody(pullText(run, candidate.report), await readTemplate(run));
  const draft = candidate.verdict === 'review';
  const pull = await ensurePull(run.github, { branch, base, title: inertTitle(result.title), body, draft });
  return announce(run, pull, candidate, result, 'opened');
}

async function revisePull(
  run: Run,
  assignment: Assignment,
  number: number,
  proven: Candidate,
  result: RepairResult,
): Promise<Ending> {
  const { state } = await getPull(run.github, number);
  const tip = await run.clone.tip(assignment.branch);
  if (state !== 'open' || tip === null) return cancelled(`Pull request #${number} is no longer open.`);
  if (proven.tree === (await treeOf(run, assignment.start))) {
    const text = `This run arrived at the files that #${number} already has, so it stops here. Comment ${RERUN} with what should be different.`;
    return { kind: 'not_fixed', headline: 'Nothing changed', text };
  }
  // Whatever people pushed meanwhile stays: our commit goes on top of theirs.
  const pushed = await findOwnCommit(run, assignment.start, tip);
  const parent = pushed ? await run.clone.read('rev-parse', `${pushed}^`) : tip;
  const candidate = await moveCandidate(run, assignment, proven, { parent, provenOn: proven.provenOn });
  if (!candidate) {
    return withheld(
      result,
      `The branch moved during the run, and the change does not hold on top of it. Comment ${RERUN}.`,
    );
  }
  const obstacle = !pushed && (await pushCandidate(run, assignment, tip, candidate, result.title));
  if (obstacle) return withheld(result, obstacle);

  const pull = await getPull(run.github, number);
  await ensurePullBody(run.github, pull, revisedBody(pull.body, pullText(run, candidate.report)));
  if (candidate.verdict === 'review') await ensureDraft(run.github, pull);
  return announce(run, pull, candidate, result, 'revised');
}

/** A fix proven on CI's merge commit goes on the branch's own head if it holds there too, which keeps its diff small. */
async function withoutMerge(run: Run, assignment: Assignment, proven: Candidate): Promise<Candidate> {
  const head = await run.clone.fetch(assignment.shownOn);
  const moved = await moveCandidate(run, assignment, proven, { parent: head, provenOn: head });
  if (moved?.verdict === proven.verdict) return moved;
  const note = 'The fix was proven only with the base branch merged in, so this pull request brings that merge too.';
  return { ...proven, report: paragraphs(proven.report, note) };
}

export async function publish(run: Run, assignment: Assignment, result: RepairResult): Promise<Ending> {
  const proven = await provenCandidate(run, assignment, result);
  if (!proven) return failed('The patch does not give the tree that was proven, so nothing was pushed.');
  const withdrawn = (await run.state.runs.cancellation(run.job.runId)) ?? (await whyWithdrawn(run));
  if (withdrawn) return cancelled(withdrawn);
  if (run.config.dryRun) return withheld(result, 'This is a dry run. Turn `dryRun` off to get pull requests.');
  if (!assignment.task.trusted) return withheld(result, 'The App cannot push to a fork. Apply this with `git apply`.');
  if (assignment.pullNumber) return revisePull(run, assignment, assignment.pullNumber, proven, result);

  const candidate = assignment.start === assignment.shownOn ? proven : await withoutMerge(run, assignment, proven);
  // One at a time, or two runs could both pass the cap, or both open the same fix.
  const lock = { name: `publish:${run.job.repositoryId}`, owner: run.job.runId };
  return withLock(run.state.redis, lock, () => openPull(run, assignment, candidate, result));
}
