import { codeSpan } from '../../../src/domain/markdown.ts';
import type { RepairResult } from '../../../src/domain/result.ts';
import { getPull } from '../../../src/github/pulls.ts';
import { paragraphs } from '../../report/parts.ts';
import type { Assignment } from '../assignment.ts';
import type { Candidate } from '../candidate.ts';
import type { Run } from '../context.ts';
import type { Ending } from '../ending.ts';
import { recordPublication } from '../life.ts';
import { findOwnCommit, pushCandidate } from '../push.ts';
import { rememberFix } from './announce.ts';
import { respond } from './respond.ts';

/** Nothing reaches the default branch without a person's say. */
function isWanted({ config, clone }: Run, { task, base, pullNumber }: Assignment): boolean {
  return (
    config.pullRequests.apply === 'verified' && task.trusted && pullNumber === undefined && base !== clone.defaultBranch
  );
}

/** Whether an earlier try of this job has put its commit on the red branch. */
export async function wasApplied(run: Run, assignment: Assignment): Promise<boolean> {
  if (!isWanted(run, assignment)) return false;
  return (await findOwnCommit(run, assignment.shownOn, await run.clone.tip(assignment.base))) !== null;
}

/** CI that is red on our own commit, or on its revert, must not start a chain of pushes that nobody looks at. */
async function followsOurCommit({ clone }: Run, { shownOn }: Assignment): Promise<boolean> {
  const message = await clone.read('log', '-1', '--format=%B', shownOn);
  return /^(Agent-Fix-Run: |This reverts commit )/m.test(message);
}

/** Puts a verified fix straight on the red branch, where the repository has chosen that. Null leaves it to a pull request. */
export async function applyAtOnce(
  run: Run,
  assignment: Assignment,
  candidate: Candidate,
  result: RepairResult,
): Promise<Ending | null> {
  const { base, shownOn: head } = assignment;
  if (!isWanted(run, assignment) || candidate.verdict !== 'verified' || candidate.parent !== head) return null;
  const { subject } = run.job;
  const number = subject.kind === 'failure' ? subject.pullNumber : undefined;
  if (!(await wasApplied(run, assignment))) {
    if ((await run.clone.tip(base)) !== head || (await followsOurCommit(run, assignment))) return null;
    // The push starts the CI of the red branch's own pull request, and must meet the rules of that one's target.
    const target = number ? (await getPull(run.github, number)).base : base;
    if (await pushCandidate(run, { ...assignment, branch: base, base: target }, head, candidate, result.title))
      return null;
  }
  if (number)
    await recordPublication(run, {
      deed: 'applied',
      number,
      url: `${run.clone.webUrl}/pull/${number}`,
      verdict: 'verified',
    });
  await rememberFix(run, assignment, candidate);
  const said = `The fix was pushed to ${codeSpan(base)}.`;
  await respond(run, assignment, result, { said });
  return { kind: 'fixed', headline: 'Fixed, verified and applied', text: paragraphs(said, candidate.report) };
}
