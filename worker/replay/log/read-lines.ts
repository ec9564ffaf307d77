import iconv from 'iconv-lite';
import { decodeText, encodingOf } from '../../../src/domain/encoding.ts';
import { UsageError } from '../../../src/domain/errors.ts';

export const LOG_LIMIT_BYTES = 512 * 2 ** 20;
/** Longer lines are read in pieces, which bounds both memory and the cost of every pattern. */
const PIECE_LENGTH = 2000;
const BLOCK_BYTES = 32 * 1024;
const ARCHIVES = { gzip: '1f8b', zip: '504b03' };

export function refuseIfTooLarge(bytes: number): void {
  if (bytes <= LOG_LIMIT_BYTES) return;
  throw new UsageError(
    `The log is larger than ${LOG_LIMIT_BYTES / 2 ** 20} MB, the most that triage reads.`,
    'Pass only the failed job, or the end of the log (tail -c 100M).',
  );
}

function refuseIfArchive(start: Buffer): void {
  const format = Object.entries(ARCHIVES).find(([, magic]) => start.toString('hex', 0, 3).startsWith(magic))?.[0];
  if (format) throw new UsageError(`The log is a ${format} archive.`, "Unpack it and pass the failed job's text.");
}

/** Blocks that end with a line where they can, and so never inside a UTF-8 character. */
async function* blocksOf(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer> {
  let held: Buffer = Buffer.alloc(0);
  let total = 0;
  for await (const chunk of chunks) {
    total += chunk.length;
    refuseIfTooLarge(total);
    held = Buffer.concat([held, chunk]);
    while (held.length > BLOCK_BYTES) {
      const block = held.subarray(0, BLOCK_BYTES);
      const end = block.lastIndexOf('\n') + 1 || block.findLastIndex((byte) => (byte & 0xc0) !== 0x80);
      const length = end > 0 ? end : BLOCK_BYTES;
      yield held.subarray(0, length);
      held = held.subarray(length);
    }
  }
  yield held;
}

/** A log joins the output of many programs, so one line in another encoding says nothing about the next. */
function decodeLines(block: Buffer): string {
  if (encodingOf(block) === 'utf-8') return decodeText(block);
  const lines = block.toString('latin1').split(/(?<=\n)/);
  // A stray zero byte, as from `find -print0`, would pass for the start of UTF-16.
  return lines.map((line) => decodeText(Buffer.from(line.replaceAll('\0', ''), 'latin1'))).join('');
}

/** A log's text, piece by piece. */
export async function* decode(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  let wide: ReturnType<typeof iconv.getDecoder> | null | undefined;
  for await (const block of blocksOf(chunks)) {
    if (wide === undefined) {
      refuseIfArchive(block);
      wide = encodingOf(block) === 'utf-16' ? iconv.getDecoder('utf-16') : null;
    }
    yield wide ? wide.write(block) : decodeLines(block);
  }
  yield wide?.end() ?? '';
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

/** A log's lines as they were written, time stamps and escape codes included. */
export async function* logLines(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  const lines: string[] = [];
  const splitter = new LineSplitter((line) => lines.push(line));
  for await (const text of decode(chunks)) {
    splitter.write(text);
    yield* lines.splice(0);
  }
  splitter.end();
  yield* lines;
}
