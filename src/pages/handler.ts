import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Logger } from 'pino';
import type { GitHubApp } from '../github/app.ts';
import type { SignInClient } from '../github/sign-in.ts';
import { siteOf } from '../github/web-url.ts';
import { readReadiness } from '../queue/readiness.ts';
import { openRunIndex } from '../queue/run-index.ts';
import type { State } from '../queue/state.ts';
import type { RunStore } from '../runs/run-store.ts';
import { pathOf, queryOf, type RequestHandler, redirect } from '../server/server.ts';
import { createAccess } from './access.ts';
import { notice, sendPage } from './document.ts';
import { createGate } from './gate.ts';
import { html } from './html.ts';
import { listPage } from './list-page.ts';
import { followRuns } from './live-catalogue.ts';
import { readinessPage, readinessSection } from './readiness-page.ts';
import { repositoryPage } from './repository-page.ts';
import { serveRun } from './serve-run.ts';
import { createSignIn } from './sign-in.ts';

export interface PagesOptions {
  store: RunStore;
  state: State;
  app: GitHubApp;
  log: Logger;
  operatorToken: string | undefined;
  signInClient: SignInClient | undefined;
}

const PARTIAL = html`<p class="panel" data-tone="warn" role="status">Older runs are still being read, so the list and the totals are not complete yet.</p>`;

/** Serves a run's page to whoever may read its repository, and `/runs` to the operator. */
export function createPagesHandler({
  store,
  state,
  app,
  log,
  operatorToken,
  signInClient,
}: PagesOptions): RequestHandler {
  const signIn = signInClient && createSignIn(signInClient, state.redis);
  const gate = createGate({ operatorToken, signIn, accessOf: createAccess(app, state.repositories) });
  const sources = { store, gate, index: openRunIndex(state.redis) };
  const currentRuns = followRuns(store, state, log);
  // A merge that is heard of before anyone looks at the list must find its pull request in the index.
  currentRuns().catch((err: unknown) => log.warn({ err }, 'Could not read the index of runs'));

  async function serveList(request: IncomingMessage, response: ServerResponse): Promise<true> {
    if (!gate.admitsOperator(request, response)) return true;
    const query = queryOf(request);
    const { catalogue, partial } = await currentRuns();
    const name = query.get('repository')?.trim();
    const repository = name ? catalogue.named(name) : undefined;
    if (name && !repository) {
      const known = html`<p><a href="runs#repositories">The repositories that it knows</a></p>`;
      return sendPage(response, 404, notice('No such repository', `The App has no record of ${name}.`, known));
    }
    const jobs = readinessSection(repository?.id ? await readReadiness(state.redis, repository.id) : null);
    const page = repository ? repositoryPage(catalogue, repository, query, jobs) : listPage(catalogue, query);
    return sendPage(response, 200, { ...page, live: partial, body: [partial && PARTIAL, page.body] });
  }

  /** Ids can be guessed, so a stranger gets the same answer for a private repository as for an unknown one. */
  async function serveReadiness(id: number, request: IncomingMessage, response: ServerResponse): Promise<true> {
    const known = await state.repositories.get(id);
    if (
      !(await gate.admitsTo(
        known && { ...known, webUrl: `${siteOf(app)}/${known.repository}` },
        'read',
        request,
        response,
      ))
    )
      return true;
    if (!known) return sendPage(response, 404, notice('No such repository', 'The App has no record of it.'));
    return sendPage(response, 200, readinessPage(known.repository, await readReadiness(state.redis, id)));
  }

  async function route(request: IncomingMessage, response: ServerResponse): Promise<boolean> {
    const path = pathOf(request);
    if (path === '/') return redirect(response, 'runs');
    if (path === '/runs') return serveList(request, response);
    if (path.startsWith('/runs/')) return serveRun(sources, path.slice('/runs/'.length), { request, response });
    if (/^\/ci\/\d{1,15}$/.test(path)) return serveReadiness(Number(path.slice('/ci/'.length)), request, response);
    return signIn?.handler(request, response) ?? false;
  }

  return (request, response) => {
    if (request.method !== 'GET' && request.method !== 'HEAD') return false;
    const unavailable = (why: string): true =>
      sendPage(response, 503, {
        ...notice('This page cannot be shown now', `${why} It will try again by itself.`),
        live: true,
      });
    const path = pathOf(request);
    if (/^\/(runs|ci|sign-in)\b/.test(path) && state.redis.status === 'reconnecting')
      return unavailable('The server cannot reach Redis.');
    return route(request, response).catch((err: unknown) => {
      log.error({ err }, 'A page failed');
      return unavailable("The server's log says why: the run store or GitHub may be out of reach.");
    });
  };
}
