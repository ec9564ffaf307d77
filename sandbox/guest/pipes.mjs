// @ts-check
// Node gives its children sockets, on which `echo > /dev/stderr` fails. These are real pipes.
import { execFileSync } from 'node:child_process';
import { constants, mkdtempSync, openSync, readSync, rmSync, writeSync } from 'node:fs';
import net from 'node:net';
import { LAUNCHER } from './processes.mjs';

/** @import { Stream } from './channel.mjs' */

const BATCH = 32;
const LARGEST_PIPE_BYTES = 2 ** 20;

export class PipeSupply {
  /** @type {{ reader: number, writer: number }[]} */
  #spare = [];

  /** Returns `{reader, writer}`, both file descriptors. */
  take() {
    if (this.#spare.length === 0) this.#refill();
    return this.#spare.pop();
  }

  #refill() {
    const folder = mkdtempSync('/dev/shm/pipes-');
    const names = Array.from({ length: BATCH }, (_, index) => `${folder}/${index}`);
    execFileSync(LAUNCHER, ['pipes', ...names], { stdio: 'ignore' });
    this.#spare = names.map((name) => ({
      reader: openSync(name, constants.O_RDONLY | constants.O_NONBLOCK),
      writer: openSync(name, constants.O_WRONLY),
    }));
    rmSync(folder, { recursive: true });
  }
}

/**
 * Copies a pipe to a stream, and to the file `log`. After `finish`, whatever else is written to the pipe is dropped.
 * @param {number} fd
 * @param {Stream} stream
 * @param {number | null} log
 */
export function forward(fd, stream, log) {
  const reader = new net.Socket({ fd, readable: true, writable: false });
  /** @param {Buffer} chunk */
  function record(chunk) {
    try {
      if (log !== null) writeSync(log, chunk);
    } catch (error) {
      stream.destroy(/** @type {Error} */ (error));
    }
  }
  const closed = new Promise((resolve) => reader.on('close', resolve));
  reader.on('data', record).on('error', () => {});
  reader.on('close', () => stream.end());
  stream.on('close', () => reader.resume());
  reader.pipe(stream);

  function finish() {
    if (reader.destroyed) return;
    reader.unpipe(stream).off('data', record);
    const rest = Buffer.concat([reader.read() ?? Buffer.alloc(0), waitingIn(fd)]);
    record(rest);
    stream.end(rest);
    reader.resume();
  }
  return { closed, finish };
}

/** @param {number} fd */
function waitingIn(fd) {
  const bytes = Buffer.allocUnsafe(LARGEST_PIPE_BYTES);
  try {
    return bytes.subarray(0, readSync(fd, bytes));
  } catch {
    // The pipe is empty.
    return Buffer.alloc(0);
  }
}
