import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { openRunIndex } from '../queue/run-index.ts';
import type { State } from '../queue/state.ts';
import { oldestFirst } from '../runs/pulls.ts';
import type { RunStore } from '../runs/run-store.ts';
import { isUnderWay } from '../runs/state.ts';
import type { RunSummary } from '../runs/summary.ts';
import { Catalogue } from './catalogue.ts';
import { createIndexer } from './indexer.ts';

export interface CatalogueView {
  catalogue: Catalogue;
  /** Traces that the index lacks are still being read. */
  partial: boolean;
}

const LONGEST_WAIT_MS = 2000;

/** Gives the catalogue as of now. It reads only what changed since it was last asked. */
export function followRuns(
  store: RunStore,
  { redis, repositories }: Pick<State, 'redis' | 'repositories'>,
  log: Logger,
): () => Promise<CatalogueView> {
  const index = openRunIndex(redis);
  const indexer = createIndexer(store, redis);
  const catalogue = new Catalogue();
  /** Under way with no worker to report on them. */
  const unattended = new Map<string, RunSummary>();
  let revision = 0;
  let listed: string | undefined;
  let catchingUp: Promise<void> | undefined;

  /** Returns how many runs changed. */
  async function pull(): Promise<number> {
    const changes = await index.since(revision);
    if (changes.revision <= revision) return 0;
    revision = changes.revision;
    for (const summary of changes.summaries.sort(oldestFirst)) {
      catalogue.put(summary);
      if (isUnderWay(summary.state) && !summary.caseId && !summary.expired) unattended.set(summary.runId, summary);
      else unattended.delete(summary.runId);
    }
    return changes.summaries.length;
  }

  function catchUp(version: string): Promise<void> {
    catchingUp ??= indexer
      .catchUp(catalogue.summaries)
      .then(() => {
        listed = version;
      })
      .catch((err: unknown) => log.warn({ err }, 'Could not index the stored runs'))
      .finally(() => {
        catchingUp = undefined;
      });
    return catchingUp;
  }

  return async () => {
    const [reported, version] = await Promise.all([pull(), store.listVersion()]);
    const done = version !== listed && catchUp(version);
    // A worker's run changes the store's list too, but is in the index already.
    if (done && (reported === 0 || listed === undefined))
      await Promise.race([done, sleep(LONGEST_WAIT_MS, null, { ref: false })]);
    await Promise.all([...unattended.values()].map(indexer.refresh));
    const [known] = await Promise.all([repositories.list(), pull()]);
    for (const { repository, repositoryId } of known) catalogue.note(repository, repositoryId);
    return { catalogue, partial: listed === undefined || (catchingUp !== undefined && reported === 0) };
  };
}
