import { evaluate, expand, splitTemplate, textOf, Unknown, type Value, type Values } from './expressions.ts';
import { isSettled, type Leg, leavesOf, recordOf, scopeOf } from './legs.ts';

/** From the surest kind of match to the loosest. */
export const MATCH = { exact: 0, variant: 1, recovered: 2, truncated: 3, anyLeg: 4 } as const;

export interface NameMatch {
  leg: Leg;
  rank: number;
}

/** A stretch of a name whose text is unknown. With a `path`, it spells that matrix value. */
interface Gap {
  path?: string[];
  before: string;
  after: string;
  optional: boolean;
}

const MATRIX_PATH = /^matrix\.([\w.-]+)$/;
const FORMATTED_PATH = /format\('([^'{]*)\{0\}([^'{]*)', matrix\.([\w.-]+)\)/;
const SYSTEM = /^(ubuntu|windows|macos|linux)/i;

export function tidy(name: string): string {
  return name.replace(/\s+/g, ' ').trim();
}

/** The name that GitHub shows. */
export function displayName(leg: Leg): string {
  const namesItsLeg = splitTemplate(leg.job.name ?? '').some((part, index) => index % 2 && /\bmatrix\b/.test(part));
  return namesItsLeg ? baseName(leg) : withValues(baseName(leg), leg, leg.combination.shown);
}

export function matchName(leg: Leg, wanted: string): NameMatch | null {
  const { shown, values } = leg.combination;
  const [name, base] = [displayName(leg), baseName(leg)];
  const settled = isSettled(leg);
  if (settled && name === wanted) return { leg, rank: MATCH.exact };
  const suffixed = [base, leg.id].flatMap((start) =>
    [shown, Object.keys(values)].map((keys) => withValues(start, leg, keys)),
  );
  // GitHub shows an unquoted 3.10 as 3.1.
  const variants = [name, ...suffixed].flatMap((text) => [
    text,
    text.replace(/(\d\.\d*?)0+\b/g, '$1').replace(/\.\B/g, ''),
  ]);
  if (settled && variants.includes(wanted)) return { leg, rank: MATCH.variant };
  const recovered = recover(leg, wanted);
  if (recovered) return { leg: recovered, rank: MATCH.recovered };
  const start = /^(.+?)\s*(?:\.\.\.|…)\)?$/.exec(wanted)?.[1];
  if (start && variants.some((text) => text.startsWith(start))) return { leg, rank: MATCH.truncated };
  return [leg.id, base, tidy(leg.job.name ?? '')].includes(wanted) ? { leg, rank: MATCH.anyLeg } : null;
}

function baseName(leg: Leg): string {
  return tidy(textOf(expand(leg.job.name, scopeOf(leg)))) || leg.id;
}

function withValues(base: string, leg: Leg, keys: string[]): string {
  const values = keys.flatMap((key) => leavesOf(leg.combination.values[key])).map(textOf);
  return values.length > 0 ? tidy(`${base} (${values.join(', ')})`) : base;
}

/** Reads the matrix values that the workflow does not give out of the name. */
function recover(leg: Leg, wanted: string): Leg | null {
  const scope = scopeOf(leg);
  const parts = splitTemplate(leg.job.name ?? leg.id).map((part, index) => (index % 2 ? evaluate(part, scope) : part));
  const { opaque, shown, values } = leg.combination;
  const listed = shown.flatMap((key) => leavesOf(values[key]));
  if (!opaque && ![...parts, ...listed].some((part) => part instanceof Unknown)) return null;

  const suffix = opaque ? guessSuffix(leg, wanted) : listed;
  const suffixed = [...parts, ' (', ...suffix.flatMap((value, index) => (index ? [', ', value] : [value])), ')'];
  const patterns = /\bmatrix\b/.test(leg.job.name ?? '') ? [parts] : [suffixed, ...(suffix.length ? [] : [parts])];
  for (const pattern of patterns) {
    const found = fill(pattern.map(tokenOf), wanted);
    if (found) return { ...leg, combination: { ...leg.combination, values: found.reduce(assign, values) } };
  }
  return null;
}

/** With unknown keys, pairs the name's values with the keys that the job uses, in the order of their use. */
function guessSuffix(leg: Leg, wanted: string): Value[] {
  const used = (part: unknown): string[] => [...new Set(JSON.stringify(part ?? '').match(/\bmatrix(\.[\w-]+)+/g))];
  const [system] = used(leg.job['runs-on']);
  const others = used(leg.job).filter((path) => path !== system);
  const shown = /\(([^()]*)\)$/.exec(wanted)?.[1]?.split(', ') ?? [];
  return shown.map((text) => {
    const path = system && SYSTEM.test(text) ? system : others.shift();
    return path ? new Unknown(path) : text;
  });
}

function tokenOf(part: Value): string | Gap {
  if (!(part instanceof Unknown)) return textOf(part).replace(/\s+/g, ' ');
  const path = MATRIX_PATH.exec(part.source)?.[1];
  if (path) return { path: path.split('.'), before: '', after: '', optional: false };
  const [, before = '', after = '', inner] = FORMATTED_PATH.exec(part.source) ?? [];
  return {
    path: (inner ?? /^\(matrix\.([\w.-]+) \|\|/.exec(part.source)?.[1])?.split('.'),
    before,
    after,
    optional: true,
  };
}

type Filled = [path: string[], text: string];

/** Matches without a regular expression, which a name with many gaps could keep busy for ever. */
function fill(tokens: (string | Gap)[], name: string): Filled[] | null {
  const failed = new Set<string>();
  function from(index: number, offset: number): Filled[] | null {
    const token = tokens[index];
    if (token === undefined) return offset >= name.length ? [] : null;
    if (typeof token === 'string') {
      return `${name} `.startsWith(token, offset) ? from(index + 1, offset + token.length) : null;
    }
    if (failed.has(`${index}:${offset}`)) return null;
    const skipped = token.optional ? from(index + 1, offset) : null;
    if (skipped) return skipped;
    const start = offset + token.before.length;
    for (let end = start + 1; end <= name.length && name.startsWith(token.before, offset); end++) {
      const rest = name.startsWith(token.after, end) ? from(index + 1, end + token.after.length) : null;
      if (rest) return token.path ? [[token.path, name.slice(start, end)], ...rest] : rest;
    }
    failed.add(`${index}:${offset}`);
    return null;
  }
  return tokens.length > 100 ? null : from(0, 0);
}

function assign(values: Values, [[key = '', ...rest], text]: Filled): Values {
  const leaf = text === 'true' || text === 'false' ? text === 'true' : text;
  return { ...values, [key]: rest.length > 0 ? assign(recordOf(values[key]), [rest, text]) : leaf };
}
