import { z } from 'zod';
import { lastEvent, type TraceEvent } from '../domain/events.ts';
import { outcomeSchema } from '../domain/result.ts';

/** Where a run stands, in one word. A fix is known by its verdict, and only once it has been published. */
export const runStateSchema = z.enum([
  'queued',
  'running',
  'retrying',
  'verified',
  'review',
  'refused',
  'not_published',
  'unchanged',
  ...outcomeSchema.exclude(['fixed']).options,
  'not_started',
  'skipped',
  'failed',
  'done',
  'unfinished',
  'unreadable',
]);
export type RunState = z.infer<typeof runStateSchema>;

const ENDINGS: Record<string, RunState> = {
  withheld: 'not_published',
  declined: 'not_started',
  ignored: 'skipped',
  error: 'failed',
};
/** For a trace that does not give its limits. */
const LONGEST_RUN_MINUTES = 24 * 60;

export function isUnderWay(state: RunState): boolean {
  return state === 'queued' || state === 'running' || state === 'retrying';
}

function closedState(kind: string, events: readonly TraceEvent[]): RunState {
  const result = lastEvent(events, 'run.finished')?.result;
  if (kind === 'checked') return lastEvent(events, 'proof.finished')?.proof.verdict ?? 'done';
  if (kind === 'fixed') return lastEvent(events, 'run.published')?.verdict ?? result?.verdict ?? 'done';
  if (kind === 'not_fixed' && result?.outcome === 'fixed') return 'unchanged';
  return ENDINGS[kind] ?? runStateSchema.safeParse(kind).data ?? 'done';
}

/** Nobody closes a run that has no job, such as the command line's. Past its time limit, its process is gone. */
function isAbandoned(events: readonly TraceEvent[], now: number): boolean {
  const minutes = lastEvent(events, 'run.started')?.limits?.minutes ?? LONGEST_RUN_MINUTES;
  return now - Date.parse(events.at(-1)?.time ?? '') > minutes * 60_000;
}

export function stateOf(events: readonly TraceEvent[], now: number = Date.now()): RunState {
  const closed = lastEvent(events, 'run.closed');
  if (closed) return closedState(closed.kind, events);
  const latest = events.at(-1)?.type;
  if (lastEvent(events, 'run.admitted')) {
    if (latest === 'run.admitted') return 'queued';
    return latest === 'run.interrupted' ? 'retrying' : 'running';
  }
  const result = lastEvent(events, 'run.finished')?.result;
  if (result) return closedState(result.outcome, events);
  return isAbandoned(events, now) ? 'unfinished' : 'running';
}
