import { clip, listSome, oneLine } from '../../src/domain/text.ts';
import type { Repository } from '../code/git/repository.ts';
import { isLockfile } from '../languages/file-roles.ts';

const MOST_COMMITS = 10;
const MOST_FILES = 30;
const LONGEST_DIFF = 8000;
const MOST_LINES_IN_A_FILE = 300;

/** The author's work between two commits. */
export interface Change {
  commits: string;
  /** The files that the failure names come first, and those left out are listed. */
  diff: string;
  files: string[];
}

export async function describeChange(
  repository: Repository,
  base: string,
  commit: string,
  failure: string,
): Promise<Change> {
  const log = await repository.git([
    'log',
    '--no-merges',
    `-${MOST_COMMITS}`,
    '--format=%h %B%x00',
    `${base}..${commit}`,
  ]);
  const messages = String(log)
    .split('\0')
    .map((message) => oneLine(message, 300));
  const changes = await repository.changes(base, commit);
  const namedFirst = changes.toSorted((a, b) => Number(failure.includes(b.path)) - Number(failure.includes(a.path)));
  const shown = new Map<string, string>();
  let room = LONGEST_DIFF;
  for (const { path, oldPath = path, addedLines, removedLines } of namedFirst.slice(0, MOST_FILES)) {
    if (isLockfile(path) || addedLines + removedLines > MOST_LINES_IN_A_FILE) continue;
    const paths = [`:(literal)${path}`, `:(literal)${oldPath}`];
    const diff = String(await repository.git(['diff', '-M', '-U2', base, commit, '--', ...paths]));
    if (diff.length > room) continue;
    room -= diff.length;
    shown.set(path, diff.replace(/^(index |--- a\/|\+\+\+ b\/).*\n/gm, '').trimEnd());
  }
  const others = changes.map(({ path }) => path).filter((path) => !shown.has(path));
  const rest = others.length > 0 ? [clip(`Also changed: ${listSome(others, MOST_FILES)}`, 2000)] : [];
  return {
    commits: messages.filter(Boolean).join('\n'),
    diff: [...shown.values(), ...rest].join('\n'),
    files: changes.map(({ path }) => path),
  };
}
