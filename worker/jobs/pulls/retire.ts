import { lastEvent } from '../../../src/domain/events.ts';
import { codeSpan } from '../../../src/domain/markdown.ts';
import type { RepairResult } from '../../../src/domain/result.ts';
import type { GitHub } from '../../../src/github/app.ts';
import { stickyComment } from '../../../src/github/comments.ts';
import { closeOwnPull, getPull, type Pull } from '../../../src/github/pulls.ts';
import type { Case } from '../../../src/queue/cases.ts';
import { pastRuns } from '../../../src/runs/run-store.ts';
import type { Assignment } from '../assignment.ts';
import type { Run, WorkerContext } from '../context.ts';
import type { Ending } from '../ending.ts';

/** Closes our pull request with a word. One that a person has reopened since stays open, and a dry run only comments. */
export async function retire(github: GitHub, pull: Pull, why: string, dryRun: boolean): Promise<void> {
  if (pull.retired) return;
  const text = dryRun
    ? `${why} This pull request can be closed.`
    : `${why} This pull request is no longer needed, so it is closed.`;
  await stickyComment(github, pull.number, 'retired').write(text);
  if (!dryRun) await closeOwnPull(github, pull, 'retired');
}

/** A flaky test passes most of the time, fixed or not, so a pass says nothing about its fix. */
export async function wasFlaky({ services }: WorkerContext, known: Case | null): Promise<boolean> {
  const events = (known?.published && (await pastRuns(services.store).read(known.published.runId))) ?? [];
  return lastEvent(events, 'reproduction.finished')?.reproduction.outcome === 'flaky';
}

/** Ends an update that found the failure gone from the target branch. For a report, that would be only the model's word. */
export async function retireIfFixedElsewhere(
  run: Run,
  { update, task, pullNumber, base }: Assignment,
  { outcome }: RepairResult,
): Promise<Ending | null> {
  if (!update || pullNumber === undefined || task.issue !== undefined || outcome !== 'not_reproduced') return null;
  if (await wasFlaky(run, await run.state.cases.get(run.job.repositoryId, run.caseId))) return null;
  const why = `The check now passes on ${codeSpan(base)}, at ${task.commit}, without this fix.`;
  await retire(run.github, await getPull(run.github, pullNumber), why, run.config.dryRun);
  return { kind: 'not_reproduced', headline: 'It was fixed elsewhere', text: why };
}
