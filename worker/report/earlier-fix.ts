import { eventsOf, lastEvent } from '../../src/domain/events.ts';
import type { RootCause } from '../../src/domain/root-cause.ts';
import type { Task } from '../../src/domain/task.ts';
import { pastRuns, type RunStore } from '../../src/runs/run-store.ts';

export const CARRIED_OVER = 'The fix was written for an earlier commit, and proven again on this one without a model.';

/** The write-up of the fix that this task carries over or revises, while its run is still kept. */
export async function earlierWriteUp(store: RunStore, { earlierFix }: Task): Promise<RootCause | undefined> {
  const events = (earlierFix && (await pastRuns(store).read(earlierFix.runId))) ?? [];
  const tree = lastEvent(events, 'run.finished')?.result.tree;
  const cause = eventsOf(events, 'cause.explained').findLast((event) => event.tree === tree)?.rootCause;
  const task = lastEvent(events, 'run.started')?.task;
  if (!cause || !task) return undefined;
  const older =
    task.revision && task.earlierFix?.runId !== earlierFix?.runId ? await earlierWriteUp(store, task) : undefined;
  return completed({ ...cause, citedAt: cause.citedAt ?? task.commit }, older);
}

/** A revision's write-up often speaks only of what it changed. The pull request still has to explain the whole fix. */
export function completed(cause: RootCause, earlier: RootCause | undefined): RootCause {
  if (!earlier) return cause;
  const diagnosis = cause.chain.length > 0 ? cause : earlier;
  return { ...diagnosis, title: cause.title, symptom: cause.symptom || earlier.symptom, fix: cause.fix || earlier.fix };
}
