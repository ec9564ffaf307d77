/** Collects a stream of any length in bounded memory, keeping its start and its end. */
export class BoundedOutput {
  readonly #limit: number;
  readonly #head: Buffer[] = [];
  #tail: Buffer[] = [];
  #tailBytes = 0;
  #total = 0;

  constructor(limitBytes: number) {
    this.#limit = limitBytes;
  }

  get truncated(): boolean {
    return this.#total > this.#limit;
  }

  push(chunk: Uint8Array): void {
    const room = Math.max(0, Math.ceil(this.#limit / 2) - this.#total);
    this.#total += chunk.length;
    if (room > 0) this.#head.push(Buffer.from(chunk.subarray(0, room)));
    if (chunk.length <= room) return;
    this.#tail.push(Buffer.from(chunk.subarray(room)));
    this.#tailBytes += chunk.length - room;
    if (this.#tailBytes <= 2 * this.#limit) return;
    this.#tail = [Buffer.concat(this.#tail).subarray(this.#tailBytes - this.#limit)];
    this.#tailBytes = this.#limit;
  }

  /** The text, with a line in place of a missing middle. That line counts towards the limit where it fits. */
  toString(): string {
    if (!this.truncated) return Buffer.concat([...this.#head, ...this.#tail]).toString();
    const kept = Math.max(0, this.#limit - Buffer.byteLength(marker(this.#total)));
    const head = Buffer.concat(this.#head).subarray(0, Math.ceil(kept / 2));
    const tail = Buffer.concat(this.#tail).subarray(this.#tailBytes - Math.floor(kept / 2));
    // A cut through a character leaves replacement characters at its edges.
    const start = head.toString().replace(/\uFFFD$/, '');
    const end = tail.toString().replace(/^\uFFFD{1,3}/, '');
    return start + marker(this.#total - kept) + end;
  }
}

function marker(cutBytes: number): string {
  return `\n[… ${cutBytes} bytes cut …]\n`;
}
