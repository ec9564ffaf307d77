import type { EventEmitter } from 'node:events';

const REPLY_TIMEOUT_MS = 30_000;

/** Matches a protocol's replies to its numbered requests. None waits for ever, or outlives the connection. */
export class Requests {
  readonly #waiting = new Map<number, (reply: unknown) => void>();
  #count = 0;
  #closed = false;

  constructor(connection: EventEmitter) {
    connection.on('close', () => {
      this.#closed = true;
      for (const id of this.#waiting.keys()) this.settle(id, new Error('The process has ended.'));
    });
  }

  send<Reply>(write: (id: number) => void): Promise<Reply> {
    if (this.#closed) return Promise.reject(new Error('The process has ended.'));
    const id = ++this.#count;
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => this.settle(id, new Error('The debugger did not answer.')), REPLY_TIMEOUT_MS);
      this.#waiting.set(id, (reply) => {
        clearTimeout(timer);
        if (reply instanceof Error) reject(reply);
        else resolve(reply as Reply);
      });
      write(id);
    });
  }

  /** An `Error` rejects the request. */
  settle(id: number, reply: unknown): void {
    this.#waiting.get(id)?.(reply);
    this.#waiting.delete(id);
  }
}
