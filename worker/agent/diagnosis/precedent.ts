import { oneLine } from '../../../src/domain/text.ts';
import { type Incident, incidentOf, incidentsIn } from '../../../src/runs/incident.ts';
import type { RunStore } from '../../../src/runs/run-store.ts';
import type { Trace } from '../../../src/runs/trace.ts';
import { renderPrompt } from '../prompts/render.ts';

const RECENT_RUNS = 50;
const LEAST_SIMILARITY = 0.5;

function wordsOf(text: string): Set<string> {
  return new Set(text.toLowerCase().match(/[a-z_]{3,}/g));
}

function similarity(a: Set<string>, b: Set<string>): number {
  const shared = [...a].filter((word) => b.has(word)).length;
  return shared / Math.max(a.size + b.size - shared, 1);
}

/** A name can pass to another repository, so it counts only for a run that has no id. */
function sameRepository(a: Incident['task'], b: Incident['task']): boolean {
  return a.repositoryId && b.repositoryId ? a.repositoryId === b.repositoryId : a.repository === b.repository;
}

function hintFrom({ rootCause, mistake }: Incident): string {
  const place = rootCause?.location ? `${rootCause.location.path}:${rootCause.location.line}` : '';
  const cause = [rootCause?.title, rootCause?.bugKind, place].filter(Boolean).join('; ');
  if (!cause && !mistake) return '';
  return renderPrompt('precedent', { cause, lesson: oneLine(mistake?.correction ?? '', 400) });
}

/** A hint from the recent run in the same repository whose problem is most like this one's. */
export async function precedentFor(
  store: RunStore,
  { runId, events }: Pick<Trace, 'runId' | 'events'>,
): Promise<string | undefined> {
  const present = incidentOf(runId, events);
  if (!present) return undefined;
  const words = wordsOf(present.problem);
  let best = { score: LEAST_SIMILARITY, hint: '' };
  for await (const past of incidentsIn(store, RECENT_RUNS)) {
    // What a fork's code made the agent say must not reach a trusted run.
    if (past.runId === runId || !sameRepository(past.task, present.task) || !past.task.trusted) continue;
    const score = similarity(words, wordsOf(past.problem));
    if (score > best.score && hintFrom(past)) best = { score, hint: hintFrom(past) };
  }
  return best.hint || undefined;
}
