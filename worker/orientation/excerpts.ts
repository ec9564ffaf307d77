import { isTestFile } from '../evidence/project.ts';
import type { Repository } from '../git/repository.ts';
import { linesOf } from '../tools/text-file.ts';
import { foldedView } from './fold.ts';
import { type Passage, passagesOf } from './passages.ts';
import { calleesOf, rankPassages } from './rank.ts';

/** In characters. Together they cost less than the turn that they save. */
const BUDGET = { source: 6000, test: 900, imports: 400 };
const MOST_PASSAGES = 8;
const LEADING_PASSAGES = 3;
const CALLEES_EACH = 2;
/** What is read and indexed, whatever the repository's size. */
const MOST_FILES = 150;
const MOST_CHARACTERS = 3_000_000;

type Files = ReadonlyMap<string, string[]>;

async function readFiles(repository: Repository, commit: string, paths: readonly string[]): Promise<Files> {
  const files = new Map<string, string[]>();
  let room = MOST_CHARACTERS;
  for (const path of paths.slice(0, MOST_FILES)) {
    const text = (await repository.readFile(commit, path)) ?? '';
    if (text.length > room) continue;
    room -= text.length;
    files.set(path, linesOf(text));
  }
  return files;
}

function passagesIn(files: Files): Passage[] {
  return [...files].flatMap(([path, lines]) => passagesOf(path, lines));
}

/** Shows as many of the passages as fit, the first ones by preference, in the order of their files. */
function showWithin(budget: number, passages: readonly Passage[], files: Files): string[] {
  const paths = new Set(passages.map(({ path }) => path));
  const views = new Map([...paths].map((path) => [path, foldedView(path, files.get(path) ?? [])]));
  const shown: Passage[] = [];
  let room = budget;
  for (const passage of new Set(passages)) {
    const text = views.get(passage.path)?.(passage.first, passage.last) ?? '';
    if (text.length > room) continue;
    room -= text.length;
    shown.push({ ...passage, text });
  }
  return shown.sort((a, b) => a.path.localeCompare(b.path) || a.first - b.first).map(({ text }) => text);
}

/** The first lines of the passage's file, which show what it can use. */
function importsFor({ path, first }: Passage, files: Files): Passage[] {
  const before = (files.get(path) ?? []).slice(0, first - 1).join('\n');
  return passagesOf(path, `${before}\n`.slice(0, BUDGET.imports).split('\n').slice(0, -1));
}

function sourceLike(report: string, files: Files): string[] {
  const passages = passagesIn(files);
  const best = rankPassages(passages, report).slice(0, MOST_PASSAGES);
  const leading = best.slice(0, LEADING_PASSAGES);
  const callees = leading.flatMap((passage) => calleesOf(passage, passages).slice(0, CALLEES_EACH));
  const imports = best.slice(0, 1).flatMap((passage) => importsFor(passage, files));
  return showWithin(BUDGET.source, [...leading, ...callees, ...imports, ...best], files);
}

function testLike(report: string, files: Files): string[] {
  const best = rankPassages(passagesIn(files), report).find(({ text }) => text.length <= BUDGET.test);
  return best ? showWithin(Infinity, [...importsFor(best, files), best], files) : [];
}

/** The source and the test that read most like the report. `paths` has the likeliest files first. */
export async function excerptsFor(
  repository: Repository,
  commit: string,
  paths: readonly string[],
  report: string,
): Promise<string[]> {
  const read = (tests: boolean): Promise<Files> =>
    readFiles(
      repository,
      commit,
      paths.filter((path) => isTestFile(path) === tests),
    );
  return [...sourceLike(report, await read(false)), ...testLike(report, await read(true))];
}
