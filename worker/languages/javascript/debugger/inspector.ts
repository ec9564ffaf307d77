import { once } from 'node:events';
import type { Socket } from 'node:net';
import { WebSocket } from 'ws';
import type { Connection } from '../../parts/debugger.ts';
import { Requests } from '../../parts/requests.ts';

/** The client's side of Node's inspector protocol. */
export interface Inspector {
  send<Result = unknown>(method: string, params?: object): Promise<Result>;
  on<Params>(method: string, listener: (params: Params) => unknown): void;
}

export async function openInspector({ socket, announcement }: Connection): Promise<Inspector> {
  const webSocket = new WebSocket(`ws://127.0.0.1:${announcement.port}${announcement.endpoint}`, {
    createConnection: () => socket as Socket,
    perMessageDeflate: false,
  });
  await once(webSocket, 'open');
  const requests = new Requests(socket);
  const listeners = new Map<string, (params: never) => unknown>();

  async function receive(text: string): Promise<void> {
    const { id, result, error, method, params } = JSON.parse(text);
    if (id) requests.settle(id, error ? new Error(error.message) : result);
    else await listeners.get(method)?.(params as never);
  }

  // A listener fails when its process ends under it, which the session hears of through the socket.
  webSocket.on('error', () => {}).on('message', (data) => receive(String(data)).catch(() => {}));
  return {
    send: (method, params) => requests.send((id) => webSocket.send(JSON.stringify({ id, method, params }))),
    on: (method, listener) => listeners.set(method, listener),
  };
}
