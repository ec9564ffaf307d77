import type { Duplex } from 'node:stream';
import type { DebugProtocol } from '@vscode/debugprotocol';
import { Requests } from '../requests.ts';

const LARGEST_MESSAGE_BYTES = 32 * 2 ** 20;

/** Turns chunks of a stream into the bodies of the messages that they complete. */
export function createMessageReader(): (chunk: Buffer) => string[] {
  let pending = Buffer.alloc(0);
  return (chunk) => {
    pending = Buffer.concat([pending, chunk]);
    if (pending.length > LARGEST_MESSAGE_BYTES) throw new Error('A message from the debugger is too large.');
    const bodies: string[] = [];
    for (let gap = pending.indexOf('\r\n\r\n'); gap >= 0; gap = pending.indexOf('\r\n\r\n')) {
      const end = gap + 4 + Number(/Content-Length: *(\d+)/i.exec(pending.toString('latin1', 0, gap))?.[1] ?? 0);
      if (pending.length < end) break;
      bodies.push(pending.toString('utf8', gap + 4, end));
      pending = pending.subarray(end);
    }
    return bodies;
  };
}

/** The client's side of the Debug Adapter Protocol. */
export class DapClient {
  readonly #socket: Duplex;
  readonly #requests: Requests;

  constructor(socket: Duplex, onEvent: (event: DebugProtocol.Event) => void) {
    this.#socket = socket;
    this.#requests = new Requests(socket);
    const read = createMessageReader();
    socket.on('data', (chunk: Buffer) => {
      try {
        for (const message of read(chunk).map((body) => JSON.parse(body))) {
          if (message.type === 'event') onEvent(message);
          if (message.type === 'response') this.#settle(message);
        }
      } catch {
        socket.destroy();
      }
    });
  }

  request<Response extends DebugProtocol.Response>(command: string, args: object = {}): Promise<Response['body']> {
    return this.#requests.send((seq) => {
      const body = JSON.stringify({ seq, type: 'request', command, arguments: args });
      this.#socket.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
    });
  }

  #settle({ request_seq, success, message, body }: DebugProtocol.Response): void {
    this.#requests.settle(request_seq, success ? body : new Error(body?.error?.format ?? message));
  }
}
