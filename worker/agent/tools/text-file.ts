import { isUtf8 } from 'node:buffer';
import type { Sandbox } from '../../../sandbox/sandbox.ts';
import { sandboxPath } from './paths.ts';

const LARGEST_FILE_BYTES = 16 * 2 ** 20;
const LONGEST_LINE = 400;

export interface TextFile {
  text: string;
  /** Latin-1 maps each byte to one character and back, so a file in any other encoding survives an edit. */
  encoding: 'utf8' | 'latin1';
}

export async function readTextFile(sandbox: Sandbox, path: string): Promise<TextFile> {
  const bytes = await sandbox.readFile(sandboxPath(path), LARGEST_FILE_BYTES);
  if (bytes === null) throw new Error(`There is no file ${path}.`);
  if (bytes.subarray(0, 8000).includes(0)) throw new Error(`${path} is a binary file.`);
  const encoding = isUtf8(bytes) ? 'utf8' : 'latin1';
  return { text: bytes.toString(encoding), encoding };
}

export function linesOf(text: string): string[] {
  return text.replace(/\r?\n$/, '').split(/\r?\n/);
}

/** Numbers lines `first` to `last`, counting from 1, with a `B` on each of `breakpoints`. */
export function numberLines(lines: readonly string[], first: number, last: number, breakpoints: number[] = []): string {
  const start = Math.max(first, 1);
  return lines
    .slice(start - 1, last)
    .map((line, index) => {
      const shown = line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line;
      return `${breakpoints.includes(start + index) ? 'B ' : ''}${start + index}|${shown}`;
    })
    .join('\n');
}
