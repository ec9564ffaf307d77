// Node gives its children sockets, on which `echo > /dev/stderr` fails. These are real pipes.
import { execFileSync } from 'node:child_process';
import { constants, mkdtempSync, openSync, rmSync } from 'node:fs';

const BATCH = 32;

export class PipeSupply {
  #spare = [];

  /** Returns `{reader, writer}`, both file descriptors. */
  take() {
    if (this.#spare.length === 0) this.#refill();
    return this.#spare.pop();
  }

  #refill() {
    const folder = mkdtempSync('/dev/shm/pipes-');
    const names = Array.from({ length: BATCH }, (_, index) => `${folder}/${index}`);
    execFileSync('mkfifo', names, { stdio: 'ignore' });
    this.#spare = names.map((name) => ({
      reader: openSync(name, constants.O_RDONLY | constants.O_NONBLOCK),
      writer: openSync(name, constants.O_WRONLY),
    }));
    rmSync(folder, { recursive: true });
  }
}
