import { codeSpan } from '../../src/domain/markdown.ts';
import { listSome } from '../../src/domain/text.ts';
import { DAY_SECONDS } from '../../src/queue/connection.ts';
import { dropHold, holdRun } from '../../src/queue/held-runs.ts';
import { keepDecision } from '../../src/queue/memo.ts';
import { spentIn } from '../../src/runs/trace.ts';
import type { Assignment } from './assignment.ts';
import { botsBehind } from './branch-bots.ts';
import type { Run } from './context.ts';
import { privilegedCiStartedBy } from './workflows/started.ts';

// CI is held by not pushing. A skip marker in the commit would not stop `pull_request_target` or another CI system,
// and a squash or a rebase would carry it to the base branch and switch CI off there.

/** An update bot passes on what a package's authors wrote, in its release notes and in the package itself. */
async function whyUnread(run: Run, { task }: Assignment): Promise<string | null> {
  const bots = await botsBehind(run, task.commit);
  // GitHub keeps the secrets from Dependabot's CI, but not from ours, which installs the same packages.
  if (bots.includes('dependabot[bot]')) return 'This fix builds on an update by Dependabot';
  const events = await run.services.store.read(run.job.runId);
  if (events && spentIn(events).modelCalls === 0) return null;
  const fromOutsiders = task.background?.fromOutsiders ?? run.job.subject.kind === 'issue';
  return fromOutsiders || bots.length > 0 ? 'This run read text from someone without write access' : null;
}

/** Holds a push that would run an outsider's influence with the repository's privileges, and says so. Null lets it go. */
export async function holdIfUnread(run: Run, assignment: Assignment, parent: string): Promise<string | null> {
  const { job, state, settings } = run;
  const unread = job.releasedBy === undefined && (await whyUnread(run, assignment));
  const files = unread ? await privilegedCiStartedBy(run.clone, { ...assignment, parent }) : [];
  if (files.length === 0) {
    await dropHold(state.redis, job);
    return null;
  }
  const seconds = Math.ceil(settings.keepDays * DAY_SECONDS);
  for (const name of ['assignment', 'check-run']) await keepDecision(state.redis, `${job.runId}:${name}`, seconds);
  await holdRun(state.redis, job, seconds);
  const how = job.thread === undefined ? '' : 'comment `/agent-fix apply`, or ';
  return `${unread}, and a push would run the patch in CI that has secrets or runners of your own (${listSome(files.map(codeSpan), 3)}). Read the patch. To have it pushed, ${how}press Release on the check run.`;
}
