import { eventsOf, lastEvent } from '../../src/domain/events.ts';
import type { RootCause } from '../../src/domain/root-cause.ts';
import type { Task } from '../../src/domain/task.ts';
import { pastRuns, type RunStore } from '../../src/runs/run-store.ts';

/** The write-up of the fix that this task carries over or revises, while its run is still kept. */
export async function earlierWriteUp(store: RunStore, { earlierFix }: Task): Promise<RootCause | undefined> {
  const events = (earlierFix && (await pastRuns(store).read(earlierFix.runId))) ?? [];
  const tree = lastEvent(events, 'run.finished')?.result.tree;
  const cause = eventsOf(events, 'cause.explained').findLast((event) => event.tree === tree)?.rootCause;
  return cause && { ...cause, citedAt: cause.citedAt ?? lastEvent(events, 'run.started')?.task.commit };
}

/** A revision's write-up often speaks only of what it changed. The pull request still has to explain the whole fix. */
export function completed(cause: RootCause, earlier: RootCause | undefined): RootCause {
  if (!earlier) return cause;
  const diagnosis = cause.chain.length > 0 ? cause : earlier;
  return { ...diagnosis, title: cause.title, symptom: cause.symptom || earlier.symptom, fix: cause.fix || earlier.fix };
}
