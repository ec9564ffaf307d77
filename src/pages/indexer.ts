import { isDeepStrictEqual } from 'node:util';
import type { Redis } from 'ioredis';
import { openRunIndex } from '../queue/run-index.ts';
import { readTrackRecord } from '../queue/track-record.ts';
import type { RunStore } from '../runs/run-store.ts';
import { type RunSummary, summaryOf, unreadableSummary } from '../runs/summary.ts';
import { nullIfDamaged } from '../runs/trace-format.ts';

/** Brings into the index what no worker put there: runs of the command line, imported ones, and older ones. */
export interface Indexer {
  /** `known` is what the index holds. */
  catchUp(known: ReadonlyMap<string, RunSummary>): Promise<void>;
  /** Reads one trace again. */
  refresh(known: RunSummary): Promise<void>;
}

const AT_ONCE = 32;

async function inBatches<Item>(items: readonly Item[], act: (item: Item) => Promise<void>): Promise<void> {
  for (let start = 0; start < items.length; start += AT_ONCE)
    await Promise.all(items.slice(start, start + AT_ONCE).map(act));
}

export function createIndexer(store: RunStore, redis: Redis): Indexer {
  const index = openRunIndex(redis);
  let migrated = false;

  async function summarise(runId: string): Promise<RunSummary> {
    const events = await store.read(runId).then((read) => read ?? [], nullIfDamaged);
    return events ? summaryOf(runId, events) : unreadableSummary(runId);
  }

  async function migrate(): Promise<void> {
    await inBatches(await readTrackRecord(redis), async ({ runId, number, url, fate, ...recorded }) => {
      if ((await index.get(runId))?.pull) return;
      const read = await summarise(runId);
      const gone = { title: `Pull request #${number}`, state: 'done', expired: read.state !== 'unreadable' } as const;
      const deed = read.continues ? 'revised' : 'opened';
      const pull = { deed, number, url, fate, endedAt: fate === 'open' ? undefined : read.time } as const;
      await index.put({ ...read, ...(read.repository === '' && gone), ...recorded, numbers: [number], pull });
    });
    migrated = true;
  }

  return {
    async catchUp(known: ReadonlyMap<string, RunSummary>): Promise<void> {
      if (!migrated) await migrate();
      // A run that is admitted while the store is being listed must not pass for one that is gone.
      const indexed = [...known.values()];
      const kept = new Set(await store.list());
      const unknown = [...kept].filter((runId) => !known.has(runId));
      await inBatches(unknown, async (runId) => index.add(await summarise(runId)));
      const changed = indexed.filter(({ runId, expired = false }) => kept.has(runId) === expired);
      await inBatches(changed, async ({ runId }) => {
        const latest = await index.get(runId);
        if (latest) await index.put({ ...latest, expired: !kept.has(runId) });
      });
    },

    async refresh(known: RunSummary): Promise<void> {
      const read = await summarise(known.runId);
      const fresh: RunSummary = JSON.parse(JSON.stringify({ ...read, pull: read.pull ?? known.pull }));
      // A run with a case is a worker's, which keeps its summary itself.
      if (!fresh.caseId && !isDeepStrictEqual(fresh, known)) await index.put(fresh);
    },
  };
}
