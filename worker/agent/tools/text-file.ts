import iconv from 'iconv-lite';
import type { Sandbox } from '../../../sandbox/sandbox.ts';
import { sandboxPath } from './paths.ts';

const LARGEST_FILE_BYTES = 16 * 2 ** 20;

/** As Python, Ruby, Emacs and XML declare it, in a file's first two lines. */
const DECLARATION = /^(?:.*\n)?[ \t]*(?:#|\/[/*]|<\?xml).*?coding[:=][ \t]*["']?([\w.-]+)/;

export interface TextFile {
  text: string;
  /** Null when the file is not UTF-8 and does not say what it is. Each byte then shows as one character. */
  encoding: string | null;
}

function decodeSource(bytes: Buffer): TextFile {
  const declared = DECLARATION.exec(bytes.toString('latin1', 0, 1000))?.[1];
  const encoding = declared && iconv.encodingExists(declared) ? declared : 'UTF-8';
  const text = iconv.decode(bytes, encoding, { stripBOM: false });
  return iconv.encode(text, encoding).equals(bytes)
    ? { text, encoding }
    : { text: bytes.toString('latin1'), encoding: null };
}

export async function readTextFile(sandbox: Sandbox, path: string): Promise<TextFile> {
  const bytes = await sandbox.readFile(sandboxPath(path), LARGEST_FILE_BYTES);
  if (bytes === null) throw new Error(`There is no file ${path}.`);
  if (bytes.subarray(0, 8000).includes(0)) throw new Error(`${path} is a binary file, or text in UTF-16.`);
  return decodeSource(bytes);
}

/** The first part of `added` whose bytes in this file are not known. Those of `replaced` are, as it came from the file. */
export function unwritablePart({ encoding }: TextFile, added: string, replaced: string): string | undefined {
  const partsOf = (text: string): string[] => text.match(/\P{ASCII}+/gu) ?? [];
  return partsOf(added).find((part) =>
    encoding === null
      ? !partsOf(replaced).includes(part) || /[^\x80-\xff]/.test(part)
      : iconv.decode(iconv.encode(part, encoding), encoding, { stripBOM: false }) !== part,
  );
}

export function encodeLike({ encoding }: TextFile, text: string): Buffer {
  return iconv.encode(text, encoding ?? 'latin1');
}
