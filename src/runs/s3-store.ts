import type { TraceEvent } from '../domain/events.ts';
import { isNote } from '../domain/notes.ts';
import { isRunId } from './run-id.ts';
import { checkBlobName, checkRunId, type RunStore } from './run-store.ts';
import { openBucket, type S3Settings } from './s3-bucket.ts';
import { formatEvent, parseTrace } from './trace-format.ts';

const AT_ONCE = 16;
const RELIST_MS = 600_000;
const MAY_BE_LAST: readonly TraceEvent['type'][] = ['run.finished', 'run.closed', 'pull.changed'];

async function inBatches<Result>(keys: string[], act: (key: string) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  for (let start = 0; start < keys.length; start += AT_ONCE) {
    results.push(...(await Promise.all(keys.slice(start, start + AT_ONCE).map(act))));
  }
  return results;
}

function runPrefix(runId: string): string {
  return `runs/${checkRunId(runId)}/`;
}

function blobKey(runId: string, name: string): string {
  return `${runPrefix(runId)}blobs/${checkBlobName(name)}`;
}

function padded(id: string | null): string {
  return encodeURIComponent(id?.slice(1) ?? '').padStart(8, '0');
}

/** A note sorts after the step that it followed. */
function eventKey(runId: string, event: TraceEvent): string {
  return `${runPrefix(runId)}events/${isNote(event) ? `${padded(event.parentId)}.` : ''}${padded(event.id)}`;
}

/**
 * Keeps runs in an S3-compatible bucket. Objects cannot be appended to, so each event is one, named by its position:
 * a write is whole or absent, and repeating it is harmless. A finished run also gets `trace.jsonl`, read in one request.
 */
export function createS3Store(settings: S3Settings): RunStore {
  const bucket = openBucket(settings);

  async function readEventObjects(runId: string): Promise<string> {
    return (await inBatches(await bucket.list(`${runPrefix(runId)}events/`), bucket.get)).join('');
  }

  return {
    async append(runId: string, event: TraceEvent): Promise<void> {
      const whole = `${runPrefix(runId)}trace.jsonl`;
      // A diagnosis may be added to a finished run, and the joined copy must never be behind.
      await bucket.delete(whole);
      await bucket.put(eventKey(runId, event), formatEvent(event));
      if (MAY_BE_LAST.includes(event.type)) await bucket.put(whole, await readEventObjects(runId));
    },

    async read(runId: string): Promise<TraceEvent[] | null> {
      if (!isRunId(runId)) return null;
      const text = (await bucket.get(`${runPrefix(runId)}trace.jsonl`)) ?? (await readEventObjects(runId));
      return text === '' ? null : parseTrace(text, `run ${runId}`);
    },

    writeBlob: async (runId, name, content) => bucket.put(blobKey(runId, name), content),
    readBlob: async (runId, name) => bucket.get(blobKey(runId, name)),

    async list(): Promise<string[]> {
      const folders = await bucket.list('runs/', { folders: true });
      return folders
        .map((folder) => folder.split('/')[1] ?? '')
        .filter(isRunId)
        .reverse();
    },

    // A bucket cannot tell, so its list is taken to change this often.
    listVersion: async () => String(Math.floor(Date.now() / RELIST_MS)),

    async remove(runId: string): Promise<void> {
      await inBatches(await bucket.list(runPrefix(runId)), bucket.delete);
      // Some servers keep real folders, and would go on listing the empty ones.
      for (const folder of ['events/', 'blobs/', '']) await bucket.delete(runPrefix(runId) + folder);
    },
  };
}
