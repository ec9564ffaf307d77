import path from 'node:path/posix';
import { stripVTControlCharacters } from 'node:util';
import { CHECKOUT } from '../../../sandbox/sandbox.ts';
import type { Invocation, TestResult } from '../../../src/domain/check-run.ts';
import { clip } from '../../../src/domain/text.ts';
import type { Entry } from '../../languages/parts/report.ts';

const MAX_MESSAGE_LENGTH = 6000;
const INTERRUPTED = 'Its process crashed, exited or ran out of time before it finished.';

function statusOf({ status }: Entry): TestResult['status'] {
  if (status === 'running') return 'failed';
  return status === 'loading' || status === 'loaded' ? 'unloadable' : status;
}

/** Returns a function that leaves a key's first use as it is, and numbers the later ones. */
function numbering(mark: string): (key: string) => string {
  const used = new Set<string>();
  const counts = new Map<string, number>();
  return (key) => {
    let count = counts.get(key) ?? 1;
    let unique = key;
    while (used.has(unique)) unique = `${key} ${mark}${++count}`;
    counts.set(key, count);
    used.add(unique);
    return unique;
  };
}

/** A test that fails or crashes can also fail the file or package around it, which is no second failure. */
function withoutEchoes(entries: readonly Entry[]): Entry[] {
  const failed = new Set(entries.filter((entry) => statusOf(entry) === 'failed').map(({ unit, file }) => unit ?? file));
  return entries.filter(({ titles, unit, file }) => titles.length > 0 || !failed.has(unit ?? file));
}

/** The results of one invocation. Ids hold no line number or position, so that they survive edits. */
export function resultsOf(invocation: Invocation, entries: readonly Entry[]): TestResult[] {
  const numbered = numbering('#');
  return withoutEchoes(entries).map((entry) => {
    const { unit, selector, titles, durationMs } = entry;
    const file = entry.file === undefined ? undefined : path.relative(CHECKOUT, entry.file);
    const place = unit ?? file ?? invocation.runner;
    const key = numbered([place, ...titles].join(' > '));
    const interrupted = entry.status === 'running' || entry.status === 'loading';
    const message = entry.message ?? (interrupted ? INTERRUPTED : undefined);
    return {
      id: key,
      name: entry.name ?? (titles.length > 0 ? titles.join(' > ') : place),
      file,
      status: statusOf(entry),
      message: message && clip(stripVTControlCharacters(message), MAX_MESSAGE_LENGTH),
      durationMs,
      ...(interrupted && { interrupted }),
      origin: { invocation, key, unit, selector },
    };
  });
}

/** Tells apart the runs of a test that a check runs more than once, as under several interpreters. */
export function withUniqueIds(tests: readonly TestResult[]): TestResult[] {
  const numbered = numbering('@');
  return tests.map((test) => ({ ...test, id: numbered(test.id) }));
}
