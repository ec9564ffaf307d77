import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Logger } from 'pino';
import { messageOf, UsageError } from '../domain/errors.ts';

/** Answers the request and returns true, or returns false to leave it to the next handler. */
export type RequestHandler = (request: IncomingMessage, response: ServerResponse) => boolean | Promise<boolean>;

export interface ServerOptions {
  host: string;
  /** 0 takes any free port. */
  port: number;
  handlers: readonly RequestHandler[];
  log: Logger;
}

export interface RunningServer {
  url: string;
  /** Resolves once the requests under way are answered. */
  close(): Promise<void>;
}

/** GitHub gives up on a delivery after 10 s, or 30 s on Enterprise Server. */
const REQUEST_MS = 30_000;
const CLOSE_MS = 10_000;

export function pathOf(request: IncomingMessage): string {
  return request.url?.split('?')[0] ?? '/';
}

export function queryOf(request: IncomingMessage): URLSearchParams {
  return new URLSearchParams(request.url?.slice(pathOf(request).length));
}

export function redirect(response: ServerResponse, location: string): true {
  response.writeHead(302, { location, 'cache-control': 'no-store' }).end();
  return true;
}

export function answer(response: ServerResponse, status: number, text: string): true {
  response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(`${text}\n`);
  return true;
}

export async function startServer({ host, port, handlers, log }: ServerOptions): Promise<RunningServer> {
  async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    for (const handle of handlers) if (await handle(request, response)) return;
    answer(response, 404, 'Not found');
  }

  const server = createServer({ requestTimeout: REQUEST_MS }, (request, response) => {
    route(request, response).catch((err: unknown) => {
      log.error({ err }, 'A request failed');
      if (response.headersSent) response.destroy();
      else answer(response, 500, 'The request failed; the log says why');
    });
  });
  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    throw new UsageError(
      `Cannot listen on ${host}:${port}: ${messageOf(error)}`,
      'Set HOST and PORT to a free address.',
    );
  });

  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close(): Promise<void> {
      const impatience = setTimeout(() => server.closeAllConnections(), CLOSE_MS);
      await new Promise((resolve) => server.close(resolve));
      clearTimeout(impatience);
    },
  };
}
