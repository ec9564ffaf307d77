import type { IncomingMessage, ServerResponse } from 'node:http';
import type { TraceEvent } from '../domain/events.ts';
import { holdsSecret, scrubSecrets } from '../domain/scrub.ts';
import type { RunIndex } from '../queue/run-index.ts';
import { patchOf, unappliable, wasMasked } from '../runs/patch.ts';
import type { RunStore } from '../runs/run-store.ts';
import { stateOf } from '../runs/state.ts';
import { summaryOf } from '../runs/summary.ts';
import { UnreadableTrace } from '../runs/trace-format.ts';
import { notice, sendPage } from './document.ts';
import type { Gate } from './gate.ts';
import { block } from './parts.ts';
import { originOf, runPage } from './run-page.ts';

export interface RunSources {
  store: RunStore;
  index: RunIndex;
  gate: Gate;
}

interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
}

/** Whose it is cannot be told, so only the operator gets the details, which may quote it. */
async function serveDamaged(
  { index, gate }: RunSources,
  runId: string,
  error: Error,
  { request, response }: Exchange,
): Promise<true> {
  const summary = await index.get(runId);
  if (summary && summary.state !== 'unreadable') await index.put({ ...summary, state: 'unreadable' });
  const details = gate.isOperator(request) && block(scrubSecrets(error.message));
  const why = 'It is damaged, or was written by a newer release. What the run said on GitHub still stands.';
  return sendPage(response, 500, notice("This run's trace cannot be read", why, details));
}

/** The exact bytes, which alone apply. Where they may hold a secret, they are for those who can push. */
async function servePatch(
  { store, gate }: RunSources,
  runId: string,
  events: TraceEvent[],
  { request, response }: Exchange,
): Promise<true> {
  const patch = await patchOf(store, runId, events);
  if (!(await gate.admitsTo(originOf(events), holdsSecret(patch) ? 'write' : 'read', request, response))) return true;
  if (!patch) return sendPage(response, 404, notice('No patch', 'This run has changed no file.'));
  response.writeHead(200, {
    'content-type': 'text/x-diff; charset=utf-8',
    'content-disposition': `attachment; filename="${runId}.patch"`,
    'x-content-type-options': 'nosniff',
    'cache-control': 'no-store',
  });
  response.end((await wasMasked(store, runId, events, patch)) ? unappliable(patch) : patch);
  return true;
}

/** `name` is a run's id, for its page, or that and `.patch`. */
export async function serveRun(sources: RunSources, name: string, exchange: Exchange): Promise<true> {
  const { store, index, gate } = sources;
  const { request, response } = exchange;
  const runId = name.replace(/\.patch$/, '');
  const events = await store.read(runId).catch((error: unknown) => {
    if (error instanceof UnreadableTrace) return error;
    throw error;
  });
  if (events instanceof Error) return serveDamaged(sources, runId, events, exchange);
  if (!events?.length)
    return sendPage(response, 404, notice('No such run', 'The link is wrong, or the run has expired.'));
  if (runId !== name) return servePatch(sources, runId, events, exchange);
  if (!(await gate.admitsTo(originOf(events), 'read', request, response))) return true;

  const version = `"${events.length}-${stateOf(events)}"`;
  response.setHeader('etag', version);
  if (request.headers['if-none-match'] === version) {
    response.writeHead(304).end();
    return true;
  }
  const { state, pull } = (await index.get(runId)) ?? {};
  // It has been restored, or this release can read it.
  if (state === 'unreadable') await index.put({ ...summaryOf(runId, events), pull });
  return sendPage(response, 200, await runPage(store, runId, events, { served: true, pull }));
}
