import { codeSpan } from '../../src/domain/markdown.ts';
import { plural } from '../../src/domain/text.ts';
import { branchRules } from '../../src/github/access.ts';
import { findIssue } from '../../src/github/issues.ts';
import { caseIdOfPull, getPull, listOpenPulls, type Pull } from '../../src/github/pulls.ts';
import type { Run } from './context.ts';
import { declined, type Ending, RERUN } from './ending.ts';

export function isTriggerOff({ job: { subject, request }, config: { triggers } }: Run): boolean {
  if (subject.kind === 'issue') return subject.labelled && !request?.rerun && !triggers.issues;
  if (subject.kind === 'verify' || request) return false;
  return !(subject.failure.run ? triggers.actions : triggers.otherCi);
}

/** Asks GitHub whether the work is still wanted, since webhooks come late, out of order or not at all. */
export async function whyWithdrawn({ job, github, clone }: Run): Promise<string | null> {
  const { subject, request, followUp } = job;
  const revising = Boolean(request?.rerun || job.update || followUp);
  if (subject.kind === 'issue') {
    const issue = await findIssue(github, subject.number);
    if (job.thread === subject.number && issue?.open === false) return 'The issue was closed.';
    return subject.labelled && !revising && issue?.unlabelled ? 'The label was removed.' : null;
  }
  const pull = subject.pullNumber === undefined ? null : await getPull(github, subject.pullNumber);
  if (pull && pull.state !== 'open') return `Pull request #${pull.number} was ${pull.state}.`;
  if (subject.kind === 'verify' || subject.fork) return null;
  const tip = await clone.tip(subject.branch);
  if (tip === null) return `The branch ${codeSpan(subject.branch)} is gone.`;
  return tip === subject.commit || revising ? null : `A newer commit was pushed to ${codeSpan(subject.branch)}.`;
}

export async function listOwnPulls({ github }: Run): Promise<Pull[]> {
  return (await listOpenPulls(github)).filter((pull) => caseIdOfPull(pull) !== null);
}

export function whyTooMany({ config }: Run, open: readonly Pull[]): string | null {
  const { maxOpen } = config.pullRequests;
  if (open.length < maxOpen) return null;
  return `This repository allows ${plural(maxOpen, 'open pull request')} from agent-fix. Merge or close one, or raise \`pullRequests.maxOpen\`, then comment ${RERUN}.`;
}

export function whyReadOnly({ clone: { readOnly } }: Run): string | null {
  return readOnly && `Nothing can be pushed to this repository, as ${readOnly}. Fix that, then comment ${RERUN}.`;
}

/** Finds out, before anything is spent, whether a new pull request could be opened at all. */
export async function whyNoPull(run: Run, branch: string): Promise<string | null> {
  const readOnly = whyReadOnly(run);
  if (readOnly) return readOnly;
  // The rules do not say who may bypass them, so a person can insist.
  if (!run.job.request?.rerun && (await branchRules(run.github, branch)).includes('creation')) {
    return `A ruleset forbids creating ${codeSpan(branch)}. Exempt \`agent-fix/*\` or let the App bypass it, then comment ${RERUN}.`;
  }
  return whyTooMany(run, await listOwnPulls(run));
}

export function overDailyCap({ settings: { dailyCaps } }: Run): Ending {
  return declined(
    "Today's spending cap is reached",
    `The operator allows $${dailyCaps.repository} a day for a repository and $${dailyCaps.installation} for an installation, counting what runs under way may still spend. Comment ${RERUN} after 00:00 UTC, or ask the operator to raise the cap.`,
  );
}
