import type { TraceEvent } from '../domain/events.ts';
import { isRunId } from './run-id.ts';
import { nullIfDamaged } from './trace-format.ts';

/** Where runs are kept. One worker writes a run at a time; any number of processes read. */
export interface RunStore {
  /** Resolves once the event would survive the death of this process. */
  append(runId: string, event: TraceEvent): Promise<void>;
  /** Resolves to null for an unknown run. */
  read(runId: string): Promise<TraceEvent[] | null>;
  /** Blobs are named by the SHA-256 of their content, so writing one again changes nothing. */
  writeBlob(runId: string, name: string, content: string): Promise<void>;
  readBlob(runId: string, name: string): Promise<string | null>;
  /** Run ids, newest first. */
  list(): Promise<string[]>;
  /** Changes when `list` may have, and costs far less. */
  listVersion(): Promise<string>;
  remove(runId: string): Promise<void>;
}

/** For looking back at other runs. A damaged one counts as expired, so that it cannot stop every run after it. */
export function pastRuns(store: RunStore): RunStore {
  return { ...store, read: (runId) => store.read(runId).catch(nullIfDamaged) };
}

/** Ids and names become paths and keys, and may come from an address or a bundle. */
export function checkRunId(runId: string): string {
  if (!isRunId(runId)) throw new Error(`Not a run id: ${runId}`);
  return runId;
}

export function checkBlobName(name: string): string {
  if (!/^[0-9a-f]{64}$/.test(name)) throw new Error(`Not a blob name: ${name}`);
  return name;
}
