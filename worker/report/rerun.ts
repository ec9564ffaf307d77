import { lastEvent, type TraceEvent } from '../../src/domain/events.ts';
import { codeSpan } from '../../src/domain/markdown.ts';
import { pastRuns } from '../../src/runs/run-store.ts';
import { stateOf } from '../../src/runs/state.ts';
import { prose } from './parts.ts';
import { listChanges } from './root-cause.ts';
import type { ReportedRun } from './run.ts';

function whereItBegan(events: readonly TraceEvent[]): string {
  const cause = lastEvent(events, 'diagnosis.finished')?.diagnosis.cause;
  if (cause) return `At step ${cause.eventId} of the earlier run. ${prose(cause.explanation, 600)}`;
  const named = lastEvent(events, 'run.started')?.task.rerun?.fromEvent;
  return named
    ? `The rerun was told to start before ${codeSpan(named)}.`
    : 'No single step of the earlier run was to blame.';
}

async function whatChanged(
  { repository, task }: ReportedRun,
  earlierPatch: string,
  tree: string | null,
): Promise<string> {
  if (tree === null) return 'Nothing: the rerun has no proven patch.';
  const earlier = await repository.applyPatch(task.commit, earlierPatch);
  const changes = await repository.changes('tree' in earlier ? earlier.tree : task.commit, tree);
  return changes.length > 0 ? `${listChanges(changes)}.` : 'Nothing: the rerun came to the same patch.';
}

/** The three questions that every rerun answers. */
export async function renderRerun(run: ReportedRun, tree: string | null): Promise<string> {
  const { rerun } = run.task;
  // When only the base has moved, nothing failed and nobody asked.
  if (!rerun || run.task.revision?.request === '') return '';
  const events = (await pastRuns(run.services.store).read(rerun.runId)) ?? [];
  const earlier = lastEvent(events, 'run.finished')?.result;
  const ended = earlier ? `The earlier run ended as ${codeSpan(stateOf(events))}.` : '';
  const request = run.task.revision?.request ?? rerun.guidance;
  const asked = request ? `Reviewers asked: ${prose(request, 400)}` : '';
  return [
    `- **What failed:** ${[ended, asked].filter(Boolean).join(' ') || 'The earlier run did not finish.'}`,
    `- **Where it started:** ${whereItBegan(run.trace.events)}`,
    `- **What changed:** ${await whatChanged(run, rerun.patch ?? earlier?.patch ?? '', tree)}`,
  ].join('\n');
}
