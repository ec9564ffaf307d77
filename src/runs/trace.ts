import { createHash } from 'node:crypto';
import { type EventBody, eventsOf, type TraceEvent } from '../domain/events.ts';
import { addUsage, NO_USAGE, type Usage } from '../domain/usage.ts';
import type { RunStore } from './run-store.ts';

/** The writing end of one run's trace. */
export interface Trace {
  readonly runId: string;
  /** Everything so far, including what an earlier worker wrote. */
  readonly events: readonly TraceEvent[];
  /** The parent is the latest event, unless `parentId` starts a branch from an earlier one. */
  append(body: EventBody, parentId?: string): Promise<TraceEvent>;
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

/** Opens a new run, or an existing one to go on with it. `onEvent` is awaited after each event is stored. */
export async function openTrace(
  store: RunStore,
  runId: string,
  onEvent?: (event: TraceEvent) => void | Promise<void>,
): Promise<Trace> {
  const events = (await store.read(runId)) ?? [];
  const savedBlobs = new Set<string>();
  let lastWrite: Promise<unknown> = Promise.resolve();

  async function write(body: EventBody, parentId: string | undefined): Promise<TraceEvent> {
    const event: TraceEvent = {
      id: `e${events.length + 1}`,
      parentId: parentId ?? events.at(-1)?.id ?? null,
      time: new Date().toISOString(),
      ...body,
    };
    await store.append(runId, event);
    events.push(event);
    await onEvent?.(event);
    return event;
  }

  return {
    runId,
    events,

    append(body: EventBody, parentId?: string): Promise<TraceEvent> {
      const written = lastWrite.then(() => write(body, parentId));
      lastWrite = written.catch(() => undefined);
      return written;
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
