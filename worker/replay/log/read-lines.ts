import { UsageError } from '../../../src/domain/errors.ts';

export const LOG_LIMIT_BYTES = 512 * 2 ** 20;
/** Longer lines are read in pieces, which bounds both memory and the cost of every pattern. */
const PIECE_LENGTH = 2000;
const DECODE_BYTES = 32 * 1024;
const SNIFF_BYTES = 64;

export function refuseIfTooLarge(bytes: number): void {
  if (bytes <= LOG_LIMIT_BYTES) return;
  throw new UsageError(
    `The log is larger than ${LOG_LIMIT_BYTES / 2 ** 20} MB, the most that triage reads.`,
    'Pass only the failed job, or the end of the log (tail -c 100M).',
  );
}

function encodingOf(start: Uint8Array): string {
  if (start[0] === 0x1f && start[1] === 0x8b) throw compressed('gzip');
  if (start[0] === 0x50 && start[1] === 0x4b && start[2] === 3) throw compressed('zip');
  if (start[0] === 0xff && start[1] === 0xfe) return 'utf-16le';
  if (start[0] === 0xfe && start[1] === 0xff) return 'utf-16be';
  const sample = start.subarray(0, SNIFF_BYTES);
  const mostlyZero = (parity: number): boolean =>
    sample.filter((byte, index) => byte === 0 && index % 2 === parity).length > sample.length / 4;
  if (mostlyZero(0) === mostlyZero(1)) return 'utf-8';
  return mostlyZero(1) ? 'utf-16le' : 'utf-16be';
}

function compressed(format: string): UsageError {
  return new UsageError(`The log is a ${format} archive.`, "Unpack it and pass the failed job's text.");
}

/** Decodes UTF-8 or UTF-16, with or without a byte-order mark. */
export async function* decode(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let held: Uint8Array = new Uint8Array();
  let total = 0;
  for await (const chunk of chunks) {
    total += chunk.length;
    refuseIfTooLarge(total);
    held = held.length === 0 ? chunk : Buffer.concat([held, chunk]);
    if (total < SNIFF_BYTES) continue;
    decoder ??= new TextDecoder(encodingOf(held));
    for (let at = 0; at < held.length; at += DECODE_BYTES) {
      yield decoder.decode(held.subarray(at, at + DECODE_BYTES), { stream: true });
    }
    held = new Uint8Array();
  }
  yield (decoder ?? new TextDecoder(encodingOf(held))).decode(held);
}

/** Cuts text into lines. A bare carriage return ends a line too: progress bars and Travis's markers use it so. */
export class LineSplitter {
  #rest = '';
  #afterReturn = false;
  readonly #onLine: (line: string) => void;

  constructor(onLine: (line: string) => void) {
    this.#onLine = onLine;
  }

  write(text: string): void {
    let from = 0;
    for (const { index, 0: ending } of text.matchAll(/\r+\n?|\n/g)) {
      const line = this.#lastPiece(this.#rest + text.slice(from, index));
      if (line !== '' || !this.#afterReturn) this.#onLine(line);
      this.#afterReturn = ending.endsWith('\r');
      this.#rest = '';
      from = index + ending.length;
    }
    this.#rest = this.#lastPiece(this.#rest + text.slice(from));
  }

  end(): void {
    if (this.#rest !== '') this.#onLine(this.#rest);
  }

  #lastPiece(line: string): string {
    let rest = line;
    while (rest.length > PIECE_LENGTH) {
      const space = rest.slice(0, PIECE_LENGTH).lastIndexOf(' ');
      const cut = space > PIECE_LENGTH / 2 ? space : PIECE_LENGTH;
      this.#onLine(rest.slice(0, cut));
      rest = rest.slice(cut);
    }
    return rest;
  }
}
