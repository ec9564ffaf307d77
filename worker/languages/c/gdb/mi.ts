import { createInterface } from 'node:readline';
import type { Duplex } from 'node:stream';
import { Requests } from '../../parts/requests.ts';

export type MiValue = string | MiValue[] | MiTuple;
export interface MiTuple {
  [name: string]: MiValue;
}

export interface MiRecord {
  token?: number;
  /** With its sigil, such as `^done` or `*stopped`. */
  kind: string;
  results: MiTuple;
}

const TOKEN = /"(?:[^"\\]|\\.)*"|[\w-]+=|[{}[\]]/g;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', e: '\x1b' };

export function quote(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n').replaceAll('\r', '\\r')}"`;
}

/** gdb escapes byte by byte. */
function unquote(token: string): string {
  const bytes = Buffer.from(token.slice(1, -1))
    .toString('latin1')
    .replace(/\\(?:([0-7]{3})|(.))/g, (_, octal, letter) =>
      octal ? String.fromCharCode(Number.parseInt(octal, 8)) : (ESCAPES[letter] ?? letter),
    );
  return Buffer.from(bytes, 'latin1').toString();
}

/** Reads up to the bracket that closes the current tuple or list. */
function readItems(tokens: Iterator<RegExpMatchArray>): [string, MiValue][] {
  const items: [string, MiValue][] = [];
  let name = '';
  for (
    let token = tokens.next().value?.[0];
    token && token !== '}' && token !== ']';
    token = tokens.next().value?.[0]
  ) {
    if (token === '{') items.push([name, Object.fromEntries(readItems(tokens))]);
    else if (token === '[') items.push([name, readItems(tokens).map(([, value]) => value)]);
    else if (token.startsWith('"')) items.push([name, unquote(token)]);
    else name = token.slice(0, -1);
  }
  return items;
}

/** Parses a result or a change of state. Any other line gives null. */
export function parseRecord(line: string): MiRecord | null {
  const [, token, kind, rest = ''] = /^(\d+)?([*^][\w-]+)(.*)$/s.exec(line) ?? [];
  if (!kind) return null;
  return {
    token: token ? Number(token) : undefined,
    kind,
    results: Object.fromEntries(readItems(rest.matchAll(TOKEN))),
  };
}

/** The client's side of gdb's machine interface. */
export class MiClient {
  readonly #socket: Duplex;
  readonly #requests: Requests;

  constructor(socket: Duplex, onStopped: (results: MiTuple) => void) {
    this.#socket = socket;
    this.#requests = new Requests(socket);
    const lines = createInterface({ input: socket }).on('error', () => {});
    lines.on('line', (line) => {
      try {
        const { token, kind, results = {} } = parseRecord(line) ?? {};
        if (kind === '*stopped') onStopped(results);
        else if (token) this.#requests.settle(token, kind === '^error' ? new Error(String(results.msg)) : results);
      } catch {
        socket.destroy();
      }
    });
  }

  send<Results = MiTuple>(command: string): Promise<Results> {
    return this.#requests.send((token) => this.#socket.write(`${token}${command}\n`));
  }
}
