import type { IncomingMessage, ServerResponse } from 'node:http';
import { lastEvent } from '../domain/events.ts';
import type { TrackRecord } from '../queue/track-record.ts';
import { isRunId, runStartTime } from '../runs/run-id.ts';
import type { RunStore } from '../runs/run-store.ts';
import { matchesSecret } from '../server/secret.ts';
import { pathOf, type RequestHandler } from '../server/server.ts';
import { notice, sendPage } from './document.ts';
import { listPage, trackRecordPage } from './list-page.ts';
import { runPage } from './run-page.ts';

export interface PagesOptions {
  store: RunStore;
  /** Without one, the list and the track records are off. */
  operatorToken: string | undefined;
  trackRecord: Pick<TrackRecord, 'list'>;
}

const LONGEST_WAIT_MS = 24 * 3_600_000;

/** A bearer token, or the password that a browser asks for. Neither ends up in an address or a log. */
function tokenOf({ headers }: IncomingMessage): string {
  const [, scheme = '', value = ''] = /^(\S+) (.*)$/.exec(headers.authorization ?? '') ?? [];
  return scheme.toLowerCase() === 'basic'
    ? Buffer.from(value, 'base64')
        .toString()
        .replace(/^[^:]*:/, '')
    : value;
}

/** Serves `/runs/ID` to whoever has the link, and `/runs` to the operator. */
export function createPagesHandler({ store, operatorToken, trackRecord }: PagesOptions): RequestHandler {
  async function serveRun(runId: string, request: IncomingMessage, response: ServerResponse): Promise<true> {
    const events = await store.read(runId);
    if (!events) {
      // The status comment links to a run while it is still in the queue.
      const live = isRunId(runId) && Date.now() - runStartTime(runId).getTime() < LONGEST_WAIT_MS;
      return sendPage(response, 404, { ...notice('No such run', 'It has not started yet, or it has expired.'), live });
    }
    const version = `"${events.length}"`;
    response.setHeader('etag', version);
    if (request.headers['if-none-match'] === version) {
      response.writeHead(304).end();
      return true;
    }
    return sendPage(response, 200, {
      ...(await runPage(store, runId, events)),
      live: !lastEvent(events, 'run.finished'),
    });
  }

  async function serveList(request: IncomingMessage, response: ServerResponse): Promise<true> {
    if (!operatorToken) {
      return sendPage(response, 403, notice('The list of runs is off', 'Set AGENT_FIX_OPERATOR_TOKEN to turn it on.'));
    }
    if (!matchesSecret(tokenOf(request), operatorToken)) {
      response.setHeader('www-authenticate', 'Basic realm="agent-fix", charset="UTF-8"');
      return sendPage(
        response,
        401,
        notice('Sign in', "Give any user name, and the operator's token as the password."),
      );
    }
    const query = new URLSearchParams(request.url?.split('?')[1]);
    const repository = query.get('repository');
    const pulls = await trackRecord.list();
    return sendPage(
      response,
      200,
      repository ? trackRecordPage(repository, pulls) : await listPage(store, pulls, query.get('before')),
    );
  }

  return (request, response) => {
    if (request.method !== 'GET' && request.method !== 'HEAD') return false;
    const path = pathOf(request);
    if (path === '/') {
      response.writeHead(302, { location: 'runs' }).end();
      return true;
    }
    if (path === '/runs') return serveList(request, response);
    return path.startsWith('/runs/') && serveRun(path.slice('/runs/'.length), request, response);
  };
}
