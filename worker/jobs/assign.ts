import { branchOf, type Subject } from '../../src/domain/job.ts';
import { findPull, type Pull } from '../../src/github/pulls.ts';
import { isOnlyImages } from '../../src/github/user-text.ts';
import type { Assignment } from './assignment.ts';
import type { Run } from './context.ts';
import { cancelled, declined, type Ending, ignored, RERUN } from './ending.ts';
import { holdsOnlyOurCommits } from './own-commits.ts';
import { isTriggerOff, whyNoPull, whyWithdrawn } from './preflight.ts';
import { assignRevision } from './pulls/assign-revision.ts';
import { firstTask } from './task.ts';

interface Place {
  branch: string;
  open: Pull | null;
  /** The case's latest pull request, if a person closed it without a merge. */
  rejected: Pull | null;
}

/** Walks the case's branches to its open pull request, or to the first name that is free to use. */
async function findPlace(run: Run, base: string): Promise<Place> {
  let rejected: Pull | null = null;
  for (let generation = 1; ; generation++) {
    const branch = branchOf(run.caseId, generation);
    const pull = await findPull(run.github, branch);
    if (pull?.state === 'open') return { branch, open: pull, rejected: null };
    if (pull) rejected = pull.state === 'closed' && !pull.retired ? pull : null;
    else if (await holdsOnlyOurCommits(run, await run.clone.tip(branch), `refs/heads/${base}`))
      return { branch, open: null, rejected };
  }
}

async function whyNotStart(run: Run, { branch, rejected }: Place): Promise<Ending | null> {
  const { subject, request, followUp, update } = run.job;
  if (followUp || update || (rejected && !request)) return ignored('Its pull request was closed');
  if (rejected && !request?.rerun) {
    const text = `#${rejected.number} was closed without a merge, which we take as no. For a new try, comment ${RERUN} with what should be different.`;
    return declined('Not started', text);
  }
  const onlyComments = run.config.dryRun || (subject.kind === 'failure' && subject.fork);
  const obstacle = onlyComments ? null : await whyNoPull(run, branch);
  return obstacle ? declined('Not started', obstacle) : null;
}

/** A rerun may be asked for long after the failure, and must not repair what has since been fixed. */
async function atLatestCommit({ job: { subject, request }, clone }: Run): Promise<Subject> {
  if (subject.kind !== 'failure' || subject.fork || !request?.rerun) return subject;
  return { ...subject, commit: await clone.fetch(`refs/heads/${subject.branch}`) };
}

/** Decides what to repair, or why not to, before anything is spent. */
export async function assign(run: Run): Promise<Assignment | Ending> {
  const { subject, request } = run.job;
  if (isTriggerOff(run)) return ignored('The repository has turned this trigger off');
  const withdrawn = await whyWithdrawn(run);
  if (withdrawn) return request ? cancelled(withdrawn) : ignored(withdrawn);

  const base = subject.kind === 'failure' && !subject.fork ? subject.branch : run.clone.defaultBranch;
  const place = await findPlace(run, base);
  if (place.open) return assignRevision(run, place.open);
  const refusal = await whyNotStart(run, place);
  if (refusal) return refusal;

  const current = await atLatestCommit(run);
  const task = await firstTask({ ...run, job: { ...run.job, subject: current } });
  if (
    subject.kind === 'issue' &&
    isOnlyImages(task.issue ?? '') &&
    !task.background?.images?.length &&
    !request?.guidance
  ) {
    const text = `This issue holds only images, and they could not be fetched. Please add the error message and the steps as text, then comment ${RERUN}.`;
    return { kind: 'needs_info', headline: 'More information is needed', text };
  }
  const shownOn = current.kind === 'failure' ? current.commit : task.commit;
  return { task, branch: place.branch, base, start: task.commit, shownOn };
}
