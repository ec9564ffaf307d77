import { randomUUID } from 'node:crypto';
import { mkdir, open, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { TraceEvent } from '../domain/events.ts';
import { isRunId } from './run-id.ts';
import { checkBlobName, checkRunId, type RunStore } from './run-store.ts';
import { formatEvent, parseTrace } from './trace-format.ts';

const NEWLINE = 0x0a;

function nullIfMissing(error: NodeJS.ErrnoException): null {
  if (error.code === 'ENOENT') return null;
  throw error;
}

async function appendLine(file: string, line: string): Promise<void> {
  const handle = await open(file, 'a+', 0o600);
  try {
    const { size } = await handle.stat();
    const { buffer } = await handle.read(Buffer.alloc(1), 0, 1, Math.max(0, size - 1));
    // A kill or a full disk can leave half a line, which the next event must not be joined to.
    if (size > 0 && buffer[0] !== NEWLINE) await handle.truncate((await readFile(file)).lastIndexOf(NEWLINE) + 1);
    await handle.appendFile(line);
  } finally {
    await handle.close();
  }
}

/** Keeps each run in `<folder>/<run id>/` as `trace.jsonl` and `blobs/`. */
export function createFolderStore(folder: string): RunStore {
  function runFolder(runId: string): string {
    return path.join(folder, checkRunId(runId));
  }

  function blobFile(runId: string, name: string): string {
    return path.join(runFolder(runId), 'blobs', checkBlobName(name));
  }

  return {
    async append(runId: string, event: TraceEvent): Promise<void> {
      await mkdir(runFolder(runId), { recursive: true });
      await appendLine(path.join(runFolder(runId), 'trace.jsonl'), formatEvent(event));
    },

    async read(runId: string): Promise<TraceEvent[] | null> {
      if (!isRunId(runId)) return null;
      const text = await readFile(path.join(runFolder(runId), 'trace.jsonl'), 'utf8').catch(nullIfMissing);
      return text === null ? null : parseTrace(text, `run ${runId}`);
    },

    async writeBlob(runId: string, name: string, content: string): Promise<void> {
      const file = blobFile(runId, name);
      const unfinished = `${file}.${randomUUID()}`;
      await mkdir(path.dirname(file), { recursive: true });
      await writeFile(unfinished, content, { mode: 0o600 });
      await rename(unfinished, file);
    },

    readBlob(runId: string, name: string): Promise<string | null> {
      return readFile(blobFile(runId, name), 'utf8').catch(nullIfMissing);
    },

    async list(): Promise<string[]> {
      const names = (await readdir(folder).catch(nullIfMissing)) ?? [];
      return names.filter(isRunId).sort().reverse();
    },

    async listVersion(): Promise<string> {
      const stats = await stat(folder, { bigint: true }).catch(nullIfMissing);
      return `${stats?.mtimeNs} ${stats?.nlink}`;
    },

    remove(runId: string): Promise<void> {
      return rm(runFolder(runId), { recursive: true, force: true });
    },
  };
}
