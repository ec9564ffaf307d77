import { codeSpan } from '../../../src/domain/markdown.ts';
import { branchRules } from '../../../src/github/access.ts';
import { caseIdOfPull, closeOwnPull, listOpenPulls, type Pull } from '../../../src/github/pulls.ts';
import { isAncestor } from '../../replay/environment/store.ts';
import { paragraphs } from '../../report/parts.ts';
import type { Clone } from '../clone.ts';
import { quotedError, RERUN } from '../ending.ts';
import { APPLY } from '../pulls/announce.ts';
import { wasRejected } from '../push.ts';
import { cloneOf, type Intake, isDryRun, reply } from './intake.ts';
import { releaseHeld } from './release.ts';

/** A comment on an issue or a pull request, or a case's Apply button. */
export interface ApplyRequest {
  actor: string;
  number?: number;
  pull?: Pull | null;
  caseId?: string;
}

async function whyNot(intake: Intake, clone: Clone, fix: Pull, target: string | null): Promise<string | null> {
  const known = await intake.state.cases.get(intake.delivery.repositoryId, caseIdOfPull(fix) ?? '');
  const branch = codeSpan(fix.base);
  const mergeIt = `Please merge #${fix.number} in the usual way.`;
  if (known?.subject.kind !== 'failure' || !known.published)
    return `Only the fix for a red branch can be applied. ${mergeIt}`;
  if (await isDryRun(intake)) return 'This is a dry run, so nothing is pushed.';
  const [tip, base] = [await clone.fetch(fix.commit), target && (await clone.fetch(target))];
  // A pull request that has taken in the branch's later commits has no update to wait for.
  const current =
    base &&
    (await isAncestor(clone.repository, known.published.basedOn, base)) &&
    (await isAncestor(clone.repository, base, tip));
  if (!current) {
    return `${branch} has moved since the fix was proven. Comment \`/agent-fix update\` on #${fix.number} to have it proven there, and then apply it.`;
  }
  if ((await clone.read('rev-parse', `${tip}^{tree}`)) !== known.published.tree) {
    return `#${fix.number} has changes that were not proven. Merge it in the usual way, or comment ${RERUN} there.`;
  }
  // The App may be allowed to bypass a rule that the person who asks is bound by.
  const rules = await branchRules(intake.github, fix.base);
  return rules.includes('pull_request') || rules.includes('update')
    ? `A rule keeps pushes off ${branch}. ${mergeIt}`
    : null;
}

/** Null once the branch has the commit. */
async function fastForward(intake: Intake, fix: Pull): Promise<string | null> {
  const clone = await cloneOf(intake);
  const target = await clone.tip(fix.base);
  if (target === fix.commit) return null;
  const refusal = await whyNot(intake, clone, fix, target);
  if (refusal) return refusal;
  try {
    await clone.push(fix.commit, fix.base, target);
    return null;
  } catch (error) {
    if (!wasRejected(error)) throw error;
    return paragraphs(`GitHub refused the push. Please merge #${fix.number} in the usual way.`, quotedError(error));
  }
}

function isMeant({ pull, number, caseId }: ApplyRequest, fix: Pull): boolean {
  const own = caseIdOfPull(fix);
  if (own === null) return false;
  if (caseId || !pull) return own === (caseId ?? `issue-${number}`);
  return fix.number === pull.number || (!pull.fork && fix.base === pull.branch);
}

/** Puts the commit that was proven on the red branch, if that has not moved, and closes our pull request. */
export async function takeApply(intake: Intake, request: ApplyRequest): Promise<void> {
  if (await releaseHeld(intake, request)) return;
  const fixes = (await listOpenPulls(intake.github)).filter((open) => isMeant(request, open));
  const [fix] = fixes;
  const known = request.caseId ? await intake.state.cases.get(intake.delivery.repositoryId, request.caseId) : null;
  const thread = request.number ?? known?.thread ?? fix?.number;
  if (thread === undefined) return;
  if (!fix) return reply(intake, thread, 'No fix is waiting to be applied here.');
  if (fixes.length > 1) {
    const numbers = fixes.map(({ number }) => `#${number}`).join(', ');
    return reply(
      intake,
      thread,
      `Several fixes are open for this branch: ${numbers}. Comment ${APPLY} on the one that you want.`,
    );
  }
  const refusal = await fastForward(intake, fix);
  if (refusal) return reply(intake, thread, refusal);
  const done = `The fix in #${fix.number} is now on ${codeSpan(fix.base)}, as ${fix.commit}, at the request of ${codeSpan(request.actor)}.`;
  for (const number of new Set([thread, fix.number])) await reply(intake, number, done);
  await closeOwnPull(intake.github, fix, 'applied');
}
