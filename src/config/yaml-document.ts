import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import type { z } from 'zod';
import { decodeText } from '../domain/encoding.ts';
import { messageOf, UsageError } from '../domain/errors.ts';
import { oneLine } from '../domain/text.ts';

/** Bounds the work of everything that walks the data, however far aliases multiply it. */
const MAX_VALUES = 200_000;
const MAX_DEPTH = 64;

export interface YamlDocument {
  /** Null for a file with nothing but comments. */
  data: unknown;
  /** The line of the key or item at `path`, or of the nearest one above it that exists. */
  lineOf(path: readonly PropertyKey[]): number;
}

export interface YamlOptions {
  maxBytes: number;
  /** Says where a number is a version, whose spelling matters: there, 3.10 becomes "3.10" and not 3.1. */
  keepsSpelling(keys: string[]): boolean;
}

/** Parses untrusted YAML. Every fault is a `UsageError` that names the file. */
export function parseYaml(content: Uint8Array | string, fileName: string, options: YamlOptions): YamlDocument {
  if (Buffer.byteLength(content) > options.maxBytes) {
    throw new UsageError(`${fileName} is larger than ${options.maxBytes / 1024} KiB.`, 'Shorten it.');
  }
  const lineCounter = new LineCounter();
  const text = decode(content, fileName).replace(/\r\n?/g, '\n');
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false, logLevel: 'error' });
  const [error] = document.errors;
  if (error) {
    const { line } = lineCounter.linePos(error.pos[0]);
    const cause = error.code === 'MULTIPLE_DOCS' ? 'The file holds several documents' : oneLine(error.message, 200);
    throw new UsageError(`${fileName}:${line}: ${cause}`, 'Correct the YAML at that line.');
  }
  visit(document, {
    Scalar(_key, node, ancestors) {
      if (typeof node.value !== 'number' || !/^\d+\.\d*0$/.test(node.source ?? '')) return;
      const keys = ancestors.flatMap((parent) => ('key' in parent ? [String(parent.key)] : []));
      if (options.keepsSpelling(keys)) node.value = node.source;
    },
    Alias(_key, node) {
      if (node.resolve(document)) return;
      const { line } = lineCounter.linePos(node.range?.[0] ?? 0);
      const cause = `${fileName}:${line}: The alias *${oneLine(node.source, 60)} has no anchor.`;
      throw new UsageError(cause, 'Put a value that starts with * in quotes.');
    },
  });
  return { data: expand(document, fileName), lineOf: (path) => lineCounter.linePos(offsetOf(document, path)).line };
}

/** One line a mistake, as `file:line: key: what is wrong`. */
export function describeIssues(document: YamlDocument, fileName: string, error: z.ZodError): string {
  const lines = error.issues.flatMap((issue) => {
    const unknown = issue.code === 'unrecognized_keys';
    return (unknown ? issue.keys.map((key) => [...issue.path, key]) : [issue.path]).map((path) => {
      const subject = oneLine(path.join('.'), 120) || 'the whole file';
      return `${fileName}:${document.lineOf(path)}: ${subject}: ${unknown ? 'Unknown key' : issue.message}`;
    });
  });
  return lines.slice(0, 10).join('\n');
}

function decode(content: Uint8Array | string, fileName: string): string {
  if (typeof content === 'string') return content.replace(/^\uFEFF/, '');
  const text = decodeText(content);
  if (text.includes('\0')) throw new UsageError(`${fileName} is not a text file.`, 'Save it as UTF-8.');
  return text;
}

function expand(document: Document, fileName: string): unknown {
  let values = 0;
  function count(value: unknown, depth: number): void {
    if (++values > MAX_VALUES || depth > MAX_DEPTH) throw new RangeError('Its aliases or nesting have no sensible end');
    if (value && typeof value === 'object') for (const child of Object.values(value)) count(child, depth + 1);
  }
  try {
    const data: unknown = document.toJS({ maxAliasCount: 1000 });
    count(data, 0);
    return data;
  } catch (error) {
    throw new UsageError(`${fileName} cannot be expanded: ${messageOf(error)}.`, 'Use fewer nested aliases.');
  }
}

function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const key of path) {
    const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && String(item.key) === key) : undefined;
    const marker = isSeq(node) ? node.items[Number(key)] : pair?.key;
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
    node = pair ? pair.value : marker;
  }
  return offset;
}
