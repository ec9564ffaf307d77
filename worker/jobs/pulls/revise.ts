import { lastEvent } from '../../../src/domain/events.ts';
import { codeSpan } from '../../../src/domain/markdown.ts';
import type { RepairResult } from '../../../src/domain/result.ts';
import type { Task } from '../../../src/domain/task.ts';
import { revisedBody } from '../../../src/github/pull-body.ts';
import { ensureDraft, ensurePullBody, getPull } from '../../../src/github/pulls.ts';
import { pastRuns } from '../../../src/runs/run-store.ts';
import { folded, paragraphs, section } from '../../report/parts.ts';
import { renderProof } from '../../report/proof.ts';
import type { Assignment } from '../assignment.ts';
import { type Candidate, moveCandidate, proveOn, treeOf } from '../candidate.ts';
import type { Run } from '../context.ts';
import { cancelled, type Ending, RERUN } from '../ending.ts';
import { pullText } from '../pull-text.ts';
import { findOwnCommit, pushCandidate } from '../push.ts';
import { announce, rememberFix, withheld } from './announce.ts';
import { answer, retitle } from './respond.ts';

async function describe(run: Run, number: number, { report, verdict }: Candidate): Promise<void> {
  const { github } = run;
  const pull = await getPull(github, number);
  await ensurePullBody(github, pull, revisedBody(pull.body, pullText(run, report)));
  if (verdict === 'review') await ensureDraft(github, pull);
}

/** The files are as they were, so what the run has to show is words: an answer, a title or a new description. */
async function reviseText(
  run: Run,
  assignment: Assignment,
  number: number,
  proven: Candidate,
  result: RepairResult,
): Promise<Ending> {
  const { text, title, threads = [], rewritten } = result.response ?? {};
  const asked = run.job.request !== undefined;
  if (!title && !(asked && (text || rewritten || threads.length > 0))) {
    const advice = `This run arrived at the files that #${number} already has, so it stops here. Comment ${RERUN} with what should be different.`;
    return { kind: 'not_fixed', headline: 'Nothing changed', text: advice };
  }
  if (!asked || !rewritten) return answer(run, assignment, result);
  await describe(run, number, proven);
  // The next update takes its write-up from this run.
  await rememberFix(run, assignment, proven);
  return answer(run, assignment, result, 'The description was rewritten.');
}

/** A follow-up was proven against the job that failed. The pull request as a whole must still fix what it was opened for. */
async function withWholeProof(run: Run, whole: Task, followUp: Candidate): Promise<Candidate | null> {
  const proof = await proveOn(run, whole, followUp.tree);
  if (!proof) return null;
  const events = (whole.earlierFix && (await pastRuns(run.services.store).read(whole.earlierFix.runId))) ?? [];
  const first = lastEvent(events, 'run.finished')?.result.report;
  const verdict = proof.verdict === 'verified' ? followUp.verdict : proof.verdict;
  const job = codeSpan(run.job.followUp?.failure.name ?? '');
  const said = `${job} then failed on this pull request. The last commit fixes that, and the whole change was proven again.`;
  const [ofCommit, ofWhole] = [followUp.report, renderProof(proof)];
  const report =
    verdict === 'verified' && first
      ? paragraphs(
          first,
          section('Follow-up', said),
          folded('The cause and the proof of that commit', ofCommit),
          folded('The proof of the whole change', ofWhole),
        )
      : paragraphs(
          ...(proof.verdict === 'verified'
            ? [said, ofCommit, folded('The proof of the whole change', ofWhole)]
            : [ofWhole, said, folded('The cause and the proof of that commit', ofCommit)]),
          folded('The first fix', first ?? ''),
        );
  return { ...followUp, provenOn: whole.commit, verdict, report };
}

/** Whatever people pushed meanwhile stays: our commit goes on top of theirs. Null when it does not hold there. */
async function onTip(run: Run, assignment: Assignment, proven: Candidate, parent: string): Promise<Candidate | null> {
  const { update, task, start } = assignment;
  if (update === 'rebase') return parent === start ? { ...proven, parent: task.commit } : null;
  const moved = await moveCandidate(run, assignment, proven, { parent, provenOn: proven.provenOn });
  return moved && { ...moved, merged: update && task.commit };
}

function commitTitle({ update, base, branch, task }: Assignment, { title }: RepairResult): string {
  return update === 'merge' && !task.revision?.request ? `Merge branch '${base}' into ${branch}` : title;
}

/** Puts a run's result on our open pull request. */
export async function revisePull(
  run: Run,
  assignment: Assignment,
  number: number,
  proven: Candidate,
  result: RepairResult,
): Promise<Ending> {
  const { start, update, whole } = assignment;
  const { state } = await getPull(run.github, number);
  const tip = await run.clone.tip(assignment.branch);
  if (state !== 'open' || tip === null) return cancelled(`Pull request #${number} is no longer open.`);
  if (!update && proven.tree === (await treeOf(run, start))) return reviseText(run, assignment, number, proven, result);

  const pushed = await findOwnCommit(run, start, tip);
  const before = pushed && (update === 'rebase' ? start : await run.clone.read('rev-parse', `${pushed}^`));
  const moved = await onTip(run, assignment, proven, before ?? tip);
  if (!moved)
    return withheld(
      run,
      result,
      `The branch moved during the run, and the change does not hold on top of it. Comment ${RERUN}.`,
    );
  const candidate = whole ? await withWholeProof(run, whole, moved) : moved;
  if (!candidate)
    return withheld(
      run,
      result,
      `With this change, the pull request no longer passes its original proof. Comment ${RERUN}.`,
    );
  const obstacle = !pushed && (await pushCandidate(run, assignment, tip, candidate, commitTitle(assignment, result)));
  if (obstacle) return withheld(run, result, obstacle);

  const unrun =
    run.job.followUp &&
    !whole &&
    `${codeSpan(run.job.followUp.failure.name)} failed on an earlier commit. That check cannot be run here, so only CI can show that it passes now.`;
  await describe(run, number, { ...candidate, report: paragraphs(candidate.report, unrun) });
  await retitle(run, assignment, result);
  return announce(run, assignment, await getPull(run.github, number), candidate, result);
}
