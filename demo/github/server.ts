import { channel } from 'node:diagnostics_channel';
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { messageOf } from '../../src/domain/errors.ts';
import { DROPPED, type Interceptor, type RecordedRequest } from './faults.ts';
import { GIT_PATH, serveGit } from './git-http.ts';
import { Refusal, type Reply } from './reply.ts';
import { dispatch, type Route } from './router.ts';
import type { World } from './world.ts';

interface ServerParts {
  world: World;
  routes: Route[];
  requests: RecordedRequest[];
  intercept: Interceptor;
}

const API_PREFIX = /^\/api(\/v3|(?=\/graphql$))/;

/** Hears of each REST request that a route has answered, with the reply. */
const exchanges = channel('agent-fix:github-stand-in');

function parseBody(request: IncomingMessage, bytes: Buffer): unknown {
  if (bytes.length === 0) return undefined;
  if (request.headers['content-type']?.includes('x-www-form-urlencoded')) {
    return Object.fromEntries(new URLSearchParams(bytes.toString()));
  }
  try {
    return JSON.parse(bytes.toString());
  } catch {
    throw new Refusal(400, 'Problems parsing JSON');
  }
}

async function send(response: ServerResponse, reply: Reply): Promise<void> {
  if (reply === DROPPED) return void response.destroy();
  const type = reply.raw === undefined ? 'application/json' : 'text/plain';
  response.setHeader('content-type', `${type}; charset=utf-8`).writeHead(reply.status, reply.headers);
  const body = reply.raw ?? JSON.stringify(reply.json) ?? '';
  if (typeof body === 'string' || body instanceof Uint8Array) return void response.end(body);
  await pipeline(Readable.from(body), response);
}

async function answer({ world, routes, requests, intercept }: ServerParts, request: IncomingMessage): Promise<Reply> {
  const { method = 'GET', headers } = request;
  const url = new URL(request.url ?? '/', world.url);
  const path = url.pathname.replace(API_PREFIX, '');
  const isGit = GIT_PATH.test(url.pathname);
  const bytes = await buffer(request);
  const body = isGit ? undefined : parseBody(request, bytes);
  const record: RecordedRequest = {
    method,
    path: decodeURIComponent(path),
    query: Object.fromEntries(url.searchParams),
    body,
    writes: isGit ? path.endsWith('git-receive-pack') : method !== 'GET' && path.startsWith('/repos/'),
    status: null,
  };
  requests.push(record);
  const reply = await intercept(record, async () => {
    if (isGit) return serveGit(world, request, url, bytes);
    const served = dispatch(routes, method, path, { world, url, headers, body });
    if (!served) record.unserved = true;
    else if (url.pathname.startsWith('/api/v3/')) exchanges.publish({ ...record, path, reply: served });
    return served ?? new Refusal(404, `Not Found: the stand-in does not serve ${method} ${path}`).reply;
  });
  record.status = reply.status;
  return reply;
}

export function createListener(parts: ServerParts): RequestListener {
  return (request, response) => {
    answer(parts, request)
      .catch((error: unknown) => (error instanceof Refusal ? error : new Refusal(500, messageOf(error))).reply)
      .then((reply) => send(response, reply))
      .catch(() => response.destroy());
  };
}
