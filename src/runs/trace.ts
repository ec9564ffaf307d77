import { createHash } from 'node:crypto';
import { type EventBody, eventsOf, lastEvent, stepsOf, type TraceEvent } from '../domain/events.ts';
import { isNote } from '../domain/notes.ts';
import { scrubSecrets } from '../domain/scrub.ts';
import { oneLine } from '../domain/text.ts';
import { addUsage, NO_USAGE, type Usage } from '../domain/usage.ts';
import type { RunStore } from './run-store.ts';

/** The writing end of one run's trace. */
export interface Trace {
  readonly runId: string;
  /** The pipeline's steps so far, including what an earlier worker wrote. */
  readonly events: readonly TraceEvent[];
  readonly notes: readonly TraceEvent[];
  /** The parent is the latest step, unless `parentId` starts a branch from an earlier one. */
  append(body: EventBody, parentId?: string): Promise<TraceEvent>;
  /** Tells whoever watches the run what the stage is doing now. It never holds up the run, and never fails it. */
  progress(text: string): void;
  /** Stores text beside the trace and returns the name that events use for it. */
  saveBlob(content: string): Promise<string>;
  readBlob(name: string): Promise<string>;
}

export function blobName(content: string): string {
  return createHash('sha256').update(content).digest('hex');
}

export function usageOf(events: readonly TraceEvent[]): Usage {
  return eventsOf(events, 'model.replied').reduce((total, event) => addUsage(total, event.usage), NO_USAGE);
}

/** What the comment, the page and the totals all give as the run's cost. */
export function spentIn(events: readonly TraceEvent[]): Usage {
  return lastEvent(events, 'run.finished')?.result.usage ?? usageOf(events);
}

/** Opens a new run, or an existing one to go on with it. `onEvent` is awaited after each event is stored. */
export async function openTrace(
  store: RunStore,
  runId: string,
  onEvent?: (event: TraceEvent) => void | Promise<void>,
): Promise<Trace> {
  const stored = (await store.read(runId)) ?? [];
  const events = stepsOf(stored);
  const notes = stored.filter(isNote);
  const savedBlobs = new Set<string>();
  let lastWrite: Promise<unknown> = Promise.resolve();

  async function write(body: EventBody, parentId: string | undefined): Promise<TraceEvent> {
    const [prefix, series] = isNote(body) ? ['n', notes] : ['e', events];
    const event: TraceEvent = {
      id: `${prefix}${series.length + 1}`,
      parentId: parentId ?? events.at(-1)?.id ?? null,
      time: new Date().toISOString(),
      ...body,
    };
    await store.append(runId, event);
    series.push(event);
    await onEvent?.(event);
    return event;
  }

  function append(body: EventBody, parentId?: string): Promise<TraceEvent> {
    const written = lastWrite.then(() => write(body, parentId));
    lastWrite = written.catch(() => undefined);
    return written;
  }

  return {
    runId,
    events,
    notes,
    append,

    progress(text: string): void {
      append({ type: 'stage.progressed', text: oneLine(scrubSecrets(text), 300) }).catch(() => undefined);
    },

    async saveBlob(content: string): Promise<string> {
      const name = blobName(content);
      if (!savedBlobs.has(name)) await store.writeBlob(runId, name, content);
      savedBlobs.add(name);
      return name;
    },

    async readBlob(name: string): Promise<string> {
      const content = await store.readBlob(runId, name);
      if (content === null) throw new Error(`Run ${runId} has lost its blob ${name}`);
      return content;
    },
  };
}

/** The names of the blobs that these events refer to. */
export function blobsOf(events: readonly TraceEvent[]): string[] {
  return [...new Set(events.flatMap((event) => ('patch' in event ? [event.patch] : [])))];
}
