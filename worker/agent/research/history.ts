import type { Repository } from '../../code/git/repository.ts';
import { nullIfRefused } from '../../code/git/run-git.ts';
import type { Scope } from './focus.ts';

/** A commit and all that came before it. Nothing later can be reached through it. */
export interface History {
  repository: Repository;
  commit: string;
}

export interface CommitHit {
  id: string;
  /** Short id, date and subject. */
  heading: string;
  /** The matching lines of its message, or of its diff with their files. */
  lines: string[];
}

export interface CommitSearch {
  pattern: string;
  scopes: readonly Scope[];
  most: number;
  timeoutMs: number;
}

export interface SearchResult {
  hits: CommitHit[];
  /** The widest scope that was begun. */
  reached: string;
  timedOut: boolean;
}

const LINES_PER_HIT = 8;
/** History is read in growing pages, newest first, so that a search which runs out of time has something to show. */
const PAGE_SIZES = { first: 100, growth: 3, largest: 4000 };
const HIT_FORMAT = ['--format=%x01%H %h %as %s%n%B%x02', '--no-walk=unsorted', '--stdin', '--no-renames'];

/** The full id of a commit in this history. */
export async function ancestorNamed({ repository, commit }: History, name: string): Promise<string | undefined> {
  if (!/^[0-9a-f]{6,64}$/.test(name)) return undefined;
  const common = (await repository.git(['merge-base', name, commit]).catch(nullIfRefused))?.toString().trim();
  return common?.startsWith(name) ? common : undefined;
}

/** The commits that touch `pathspecs`. Git skips each branch that left them alone, which is most of a large history. */
async function* pagesOf(
  { repository, commit }: History,
  pathspecs: readonly string[],
  signal: AbortSignal,
): AsyncGenerator<Buffer> {
  const { first, growth, largest } = PAGE_SIZES;
  for (let skip = 0, size = first; ; skip += size, size = Math.min(size * growth, largest)) {
    const range = [`--skip=${skip}`, `--max-count=${size}`, commit];
    const page = await repository.git(['rev-list', '--no-merges', ...range, '--', ...pathspecs], { signal });
    const count = page.toString().split('\n').length - 1;
    if (count > 0) yield page;
    if (count < size) return;
  }
}

/** The pattern is the model's, so it is left to git, which can be stopped. Lines are picked by its plain words. */
function matchingLines(message: string, diff: string, pattern: string): string[] {
  const words = pattern
    .replace(/\\./g, ' ')
    .toLowerCase()
    .match(/\w{3,}/g) ?? [''];
  const rows = [
    ...message.split('\n').slice(1),
    ...diff.split('\n').filter((line) => /^[+-]/.test(line) && !line.startsWith('--- ')),
  ];
  const lines = rows.filter(
    (line) => line.startsWith('+++ ') || words.some((word) => line.toLowerCase().includes(word)),
  );
  return lines.slice(0, LINES_PER_HIT).map((line) => line.replace(/^\+\+\+ b\//, 'in ').slice(0, 160));
}

function parseHits(log: string, pattern: string): CommitHit[] {
  return log
    .split('\x01')
    .slice(1)
    .map((record) => {
      const [text = '', diff = ''] = record.split('\x02');
      const [, id = '', heading = '', message = ''] = /^(\w+) (.*)\n([\s\S]*)$/.exec(text) ?? [];
      return { id, heading, lines: matchingLines(message, diff, pattern) };
    });
}

/** Finds commits whose added or removed lines, or whose message, match. Narrow scopes and recent commits come first. */
export async function searchCommits(
  history: History,
  { pattern, scopes, most, timeoutMs }: CommitSearch,
): Promise<SearchResult> {
  const signal = AbortSignal.timeout(timeoutMs);
  const extended = pattern.replaceAll('\\d', '[0-9]').replaceAll('(?:', '(');
  const filters = [
    [`-G${extended}`, '--patch', '--unified=0'],
    ['-E', '-i', `--grep=${extended}`],
  ];
  const hits = new Map<string, CommitHit>();
  let reached = '';
  const result = (): SearchResult => ({ hits: [...hits.values()].slice(0, most), reached, timedOut: signal.aborted });
  try {
    for (const { name, pathspecs } of scopes) {
      reached = name;
      for await (const stdin of pagesOf(history, pathspecs, signal)) {
        for (const filter of filters) {
          const log = await history.repository.git(['log', ...HIT_FORMAT, ...filter, '--', ...pathspecs], {
            stdin,
            signal,
          });
          for (const hit of parseHits(log.toString(), pattern)) hits.set(hit.id, hits.get(hit.id) ?? hit);
        }
        if (hits.size >= most) return result();
      }
      // A wider scope costs far more, so it is searched only when asked for or when this one has nothing.
      if (hits.size > 0) return result();
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  return result();
}
