import markdownIt from 'markdown-it';
import { z } from 'zod';
import { lastEvent, type TraceEvent } from '../domain/events.ts';
import { fateSchema, publicationSchema } from '../domain/notes.ts';
import { scrubSecrets } from '../domain/scrub.ts';
import { oneLine } from '../domain/text.ts';
import { runStartTime } from './run-id.ts';
import { type RunState, runStateSchema, stateOf } from './state.ts';
import { spentIn } from './trace.ts';

/** A run's row in the list, and its share of the totals. It outlives the trace from which it is derived. */
export const runSummarySchema = z.object({
  runId: z.string(),
  /** When it was admitted or, without a queue, started. */
  time: z.string(),
  /** Empty when a damaged trace does not say. */
  repository: z.string(),
  repositoryId: z.number().optional(),
  caseId: z.string().optional(),
  /** The run that this one reruns. */
  continues: z.string().optional(),
  /** The issues and pull requests that it concerns. */
  numbers: z.array(z.number()),
  title: z.string(),
  state: runStateSchema,
  /** Why it published nothing, in one plain line. */
  reason: z.string(),
  dollars: z.number(),
  unpricedCalls: z.number().optional(),
  pull: publicationSchema.extend({ fate: fateSchema, endedAt: z.string().optional() }).optional(),
  /** The trace is no longer kept. */
  expired: z.boolean().optional(),
});
export type RunSummary = z.infer<typeof runSummarySchema>;

const markdown = markdownIt();

function plainText(text: string): string {
  const pieces = markdown.parse(text, {}).flatMap((block) => block.children ?? [block]);
  return pieces.map(({ type, content }) => (type.endsWith('break') ? ' ' : content)).join('');
}

function line(text: string, limit: number): string {
  return oneLine(scrubSecrets(text), limit);
}

export function firstLine(text: string): string {
  return line(text.trim().split('\n', 1)[0]?.replace(/^#+ */, '') ?? '', 200);
}

/** A fix goes by its own title, and any other run by its problem. */
export function titleOf(events: readonly TraceEvent[]): string {
  const result = lastEvent(events, 'run.finished')?.result;
  if (result?.outcome === 'fixed' && result.title) return line(result.title, 200);
  const task = lastEvent(events, 'run.started')?.task;
  const reproduction = lastEvent(events, 'reproduction.finished')?.reproduction;
  const failing = task?.triage?.failingTests[0] ?? reproduction?.failingTests[0] ?? reproduction?.command;
  const problem = task?.issue || (failing && `${failing} fails`) || 'A failing check';
  return lastEvent(events, 'run.admitted')?.subject.title || firstLine(problem);
}

function reasonOf(events: readonly TraceEvent[], state: RunState): string {
  if (state === 'verified' || state === 'review') return '';
  if (state === 'retrying') return line(lastEvent(events, 'run.interrupted')?.reason ?? '', 240);
  const closed = lastEvent(events, 'run.closed');
  const text = closed ? closed.text || closed.headline : lastEvent(events, 'run.finished')?.result.summary;
  // The headline says no more than the state does.
  const [opening = ''] = (text ?? '').replace(/^\*\*.+?\*\*\s*/, '').split('\n\n', 1);
  return line(plainText(opening), 240);
}

function pullOf(events: readonly TraceEvent[]): RunSummary['pull'] {
  const published = lastEvent(events, 'run.published');
  if (!published) return undefined;
  const { deed, number, url } = published;
  const { fate = 'open', time } = lastEvent(events, 'pull.changed') ?? {};
  return { deed, number, url, fate, endedAt: fate === 'open' ? undefined : time };
}

export function summaryOf(runId: string, events: readonly TraceEvent[]): RunSummary {
  const admitted = lastEvent(events, 'run.admitted');
  const task = lastEvent(events, 'run.started')?.task;
  const state = stateOf(events);
  const pull = pullOf(events);
  const { dollars, unpricedCalls } = spentIn(events);
  const numbers = [admitted?.subject.number, admitted?.thread, pull?.number].filter((number) => number !== undefined);
  return {
    runId,
    time: events[0]?.time ?? runStartTime(runId).toISOString(),
    repository: admitted?.repository ?? task?.repository ?? '',
    repositoryId: admitted?.repositoryId ?? task?.repositoryId,
    caseId: admitted?.caseId,
    continues: task?.rerun?.runId,
    numbers: [...new Set(numbers)],
    title: titleOf(events),
    state,
    reason: reasonOf(events, state),
    dollars,
    unpricedCalls,
    pull,
  };
}

export function unreadableSummary(runId: string): RunSummary {
  return { ...summaryOf(runId, []), title: runId, state: 'unreadable' };
}
