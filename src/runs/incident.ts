import type { Cause } from '../domain/diagnosis.ts';
import { UsageError } from '../domain/errors.ts';
import { eventsOf, lastEvent, type TraceEvent } from '../domain/events.ts';
import type { RepairResult } from '../domain/result.ts';
import type { RootCause } from '../domain/root-cause.ts';
import type { Task } from '../domain/task.ts';
import type { RunStore } from './run-store.ts';

/** What is worth knowing of a run without reading its trace. */
export interface Incident {
  runId: string;
  time: string;
  task: Task;
  /** The report, or else the failure. */
  problem: string;
  result?: RepairResult;
  rootCause?: RootCause;
  /** Where the agent went wrong, if it did. */
  mistake?: Cause;
}

export function incidentOf(runId: string, events: readonly TraceEvent[]): Incident | null {
  const started = lastEvent(events, 'run.started');
  if (!started) return null;
  const { task, time } = started;
  const reproduction = lastEvent(events, 'reproduction.finished')?.reproduction;
  const failure = [...(reproduction?.failingTests ?? []), reproduction?.evidence ?? task.triage?.excerpt ?? ''];
  return {
    runId,
    time,
    task,
    problem: task.issue ?? failure.join('\n').slice(0, 2000),
    result: lastEvent(events, 'run.finished')?.result,
    rootCause: lastEvent(events, 'cause.explained')?.rootCause,
    mistake:
      eventsOf(events, 'diagnosis.finished').findLast(({ diagnosis }) => diagnosis.cause)?.diagnosis.cause ?? undefined,
  };
}

/** The newest runs first. A trace that cannot be read is passed over, so that it does not hide the others. */
export async function* incidentsIn(store: RunStore, most = Infinity): AsyncGenerator<Incident> {
  for (const runId of (await store.list()).slice(0, most)) {
    const events = await store.read(runId).catch((error: unknown) => {
      if (error instanceof UsageError) return null;
      throw error;
    });
    const incident = events && incidentOf(runId, events);
    if (incident) yield incident;
  }
}

/** Whether each of the words is in the incident, or among `more`. */
export function matchesWords(incident: Incident | null, more: readonly string[], words: readonly string[]): boolean {
  const { problem, result, rootCause, mistake } = incident ?? {};
  const text = JSON.stringify([more, problem, result?.outcome, rootCause, mistake].filter(Boolean)).toLowerCase();
  return words.every((word) => text.includes(word.toLowerCase()));
}
