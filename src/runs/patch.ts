import { lastEvent, type TraceEvent } from '../domain/events.ts';
import type { RunStore } from './run-store.ts';
import { blobName, blobsOf } from './trace.ts';

/** The last patch among these events that was tried or saved. */
export async function latestPatch(store: RunStore, runId: string, events: readonly TraceEvent[]): Promise<string> {
  const holder = events.findLast((event) => event.type === 'proof.finished' || event.type === 'checkpoint.saved');
  return (holder && (await store.readBlob(runId, holder.patch))) ?? '';
}

/** A run's patch, proven or not. */
export async function patchOf(store: RunStore, runId: string, events: readonly TraceEvent[]): Promise<string> {
  return lastEvent(events, 'run.finished')?.result.patch ?? latestPatch(store, runId, events);
}

/** Whether a bundle's masking changed this patch. A blob keeps the name of its content as it was before. */
export async function wasMasked(
  store: RunStore,
  runId: string,
  events: readonly TraceEvent[],
  patch: string,
): Promise<boolean> {
  const names = blobsOf(events);
  if (names.includes(blobName(patch))) return false;
  for (const name of names) if ((await store.readBlob(runId, name)) === patch) return true;
  return false;
}

/** Makes every line a comment, so that `git apply` refuses it instead of writing a mask into somebody's code. */
export function unappliable(masked: string): string {
  const notice =
    'This patch cannot be applied: secrets or e-mail addresses in it were masked.\nThe exact one is where the run was made: agent-fix runs show ID --patch\n';
  return `${`${notice}\n${masked}`.trimEnd().replace(/^/gm, '# ')}\n`;
}
