import { codeSpan, inertTitle } from '../../src/domain/markdown.ts';
import type { RepairResult } from '../../src/domain/result.ts';
import { newBody } from '../../src/github/pull-body.ts';
import { ensurePull, getPull, type Pull } from '../../src/github/pulls.ts';
import { ensureSuggestions } from '../../src/github/reviews.ts';
import { withLock } from '../../src/queue/lock.ts';
import { paragraphs } from '../report/parts.ts';
import type { Assignment } from './assignment.ts';
import { type Candidate, moveCandidate, provenCandidate, treeOf } from './candidate.ts';
import type { Run } from './context.ts';
import { cancelled, declined, type Ending, failed, RERUN } from './ending.ts';
import { holdsOnlyOurCommits } from './own-commits.ts';
import { listOwnPulls, whyTooMany, whyWithdrawn } from './preflight.ts';
import { pullText, readTemplate } from './pull-text.ts';
import { announce, withheld } from './pulls/announce.ts';
import { applyAtOnce, wasApplied } from './pulls/apply-at-once.ts';
import { respond } from './pulls/respond.ts';
import { revisePull } from './pulls/revise.ts';
import { suggestionsFor } from './pulls/suggestions.ts';
import { findOwnCommit, pushCandidate } from './push.ts';
import { onCurrentWorkflows } from './stale-workflows.ts';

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
      !(await holdsOnlyOurCommits(run, tip, `refs/heads/${base}`)) &&
      `Someone else has pushed to \`${branch}\`. Comment ${RERUN}.`;
    const obstacle =
      taken || whyTooMany(run, others) || (await pushCandidate(run, assignment, tip, candidate, result.title));
    if (obstacle) return withheld(run, result, obstacle);
  }
  const body = newBody(pullText(run, candidate.report), await readTemplate(run));
  const draft = candidate.verdict === 'review';
  const pull = await ensurePull(run.github, { branch, base, title: inertTitle(result.title), body, draft });
  return announce(run, assignment, pull, candidate, result);
}

/** A fix proven on CI's merge commit goes on the branch's own head if it holds there too, which keeps its diff small. */
async function onOwnHead(run: Run, assignment: Assignment, proven: Candidate): Promise<Candidate> {
  if (assignment.start === assignment.shownOn) return proven;
  const head = await run.clone.fetch(assignment.shownOn);
  const moved = await moveCandidate(run, assignment, proven, { parent: head, provenOn: head });
  if (moved?.verdict === proven.verdict) return moved;
  const note = 'The fix was proven only with the base branch merged in, so this pull request brings that merge too.';
  return { ...proven, report: paragraphs(proven.report, note) };
}

/** Whether the fork's pull request now has the whole fix as suggestions. */
async function suggest(run: Run, assignment: Assignment, proven: Candidate): Promise<boolean> {
  const { clone, github, job } = run;
  const { shownOn: head, task } = assignment;
  if (job.thread === undefined || !task.changeBase) return false;
  const pull = await getPull(github, job.thread);
  const { parent, tree, verdict } = await onOwnHead(run, assignment, proven);
  if (pull.commit !== head || parent !== head) return false;
  const suggestions = await suggestionsFor(
    clone.repository,
    await clone.read('merge-base', task.changeBase, head),
    head,
    tree,
  );
  const standing = verdict === 'verified' ? 'is verified' : 'needs your judgement';
  const text = `Taken together, these suggestions are a fix for ${codeSpan(head.slice(0, 10))} that ${standing}. Commit them as one batch. The cause and the proof are in agent-fix's comment.`;
  return (
    suggestions !== null && ensureSuggestions(github, pull, { name: `suggestions ${job.runId}`, text, suggestions })
  );
}

async function offerToFork(run: Run, assignment: Assignment, proven: Candidate, result: RepairResult): Promise<Ending> {
  const how = (await suggest(run, assignment, proven)) ? 'Commit the suggestions in its review, or apply' : 'Apply';
  await respond(run, assignment, result);
  return withheld(run, result, `The App cannot push to a fork. ${how} this with \`git apply\`.`);
}

export async function publish(run: Run, assignment: Assignment, result: RepairResult): Promise<Ending> {
  const proven = await provenCandidate(run, assignment, result);
  if (!proven) return failed('The patch does not give the tree that was proven, so nothing was pushed.');
  // On a retry, our own commit on the red branch would look like a newer push.
  const withdrawn =
    !(await wasApplied(run, assignment)) &&
    ((await run.state.runs.cancellation(run.job.runId)) ?? (await whyWithdrawn(run)));
  if (withdrawn) return cancelled(withdrawn);
  if (run.config.dryRun) return withheld(run, result, 'This is a dry run. Turn `dryRun` off to get pull requests.');
  if (!assignment.task.trusted) return offerToFork(run, assignment, proven, result);
  if (assignment.pullNumber) return revisePull(run, assignment, assignment.pullNumber, proven, result);

  const candidate = await onCurrentWorkflows(run, assignment, await onOwnHead(run, assignment, proven));
  const applied = await applyAtOnce(run, assignment, candidate, result);
  // One at a time, or two runs could both pass the cap, or both open the same fix.
  const lock = { name: `publish:${run.job.repositoryId}`, owner: run.job.runId };
  return applied ?? withLock(run.state.redis, lock, () => openPull(run, assignment, candidate, result));
}
