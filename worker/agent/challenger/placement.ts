import path from 'node:path/posix';
import type { Repository } from '../../code/git/repository.ts';
import { roleOf } from '../../languages/file-roles.ts';
import { grammarOf } from '../../languages/sources.ts';

/** Where the challenger's tests go so that the project's own check collects them. */
export interface Placement {
  /** An existing file with tests, to imitate. */
  sample: string;
  path: string;
  /** C tests are listed in build files, so they replace one that is; Rust's may need to see private items. */
  mode: 'standalone' | 'replacing' | 'appended';
  /** What the replaced program's output is compared with. It is emptied, or no other program could pass. */
  expectedOutput?: string;
}

const HOLDS_TESTS =
  /\b(test|it|describe)(\.\w+)?\(|\bdef test|\bfunc Test|#\[(\w+::)?test|@Test|\bmain\(|\bTEST\w*\(|\bassert\b/;
const MOST_CANDIDATES = 60;

function stemOf(file: string): string {
  return path.basename(file).replace(/\..*/, '');
}

/** Files with tests, those first that hold a target test or are named after a changed file. */
export async function rankTestFiles(
  repository: Repository,
  tree: string,
  changed: readonly string[],
  clues: string,
): Promise<string[]> {
  const languages = new Set(changed.map((file) => grammarOf(file)?.language));
  const stems = changed.filter((file) => roleOf(file) === 'source').map(stemOf);
  const nearness = (file: string): number =>
    Number(languages.has(grammarOf(file)?.language)) * 4 +
    Number(changed.includes(file)) * 2 +
    Number(clues.includes(path.basename(file))) * 2 +
    // CTest names a test after its program.
    Number(clues.split('\n').includes(stemOf(file))) * 4 +
    Number(stems.some((stem) => stemOf(file).includes(stem)));
  const candidates = (await repository.listFiles(tree))
    .filter((file) => grammarOf(file) && !file.endsWith('.h') && (roleOf(file) === 'test' || file.endsWith('.rs')))
    .sort((a, b) => nearness(b) - nearness(a))
    .slice(0, MOST_CANDIDATES);
  const ranked: { file: string; score: number }[] = [];
  const titles = clues
    .split('\n')
    .map(
      (line) =>
        line
          .split(/ > |::/)
          .at(-1)
          ?.replace(/[[/].*/, '') ?? '',
    )
    .filter((title) => title.length > 5);
  for (const file of candidates) {
    const text = (await repository.readFile(tree, file)) ?? '';
    const holdsTests = file.endsWith('.rs') ? /#\[(\w+::)?test/.test(text) : HOLDS_TESTS.test(text);
    if (holdsTests)
      ranked.push({ file, score: nearness(file) + Number(titles.some((title) => text.includes(title))) * 3 });
  }
  return ranked.sort((a, b) => b.score - a.score).map(({ file }) => file);
}

/** A name beside the sample's that matches whatever pattern the sample's does. */
function siblingOf(sample: string): string {
  const name = path.basename(sample);
  const renamed = name.endsWith('.java')
    ? `Challenge${name}`
    : name.replace(/^(tests?[-_]|tests?(?=\.py))?/, (prefix) => `${prefix.replace(/^tests?$/, '$&_')}challenge_`);
  return path.join(path.dirname(sample), renamed);
}

/** The file beside a test program that holds what it has to print, if there is one. */
export function expectedOutputOf(program: string, files: readonly string[]): string | undefined {
  const stem = path.join(path.dirname(program), stemOf(program));
  return files.find(
    (file) => file.startsWith(stem) && /^(\.\w+)?\.(expected|golden|out|stdout)$/.test(file.slice(stem.length)),
  );
}

export function placeBeside(sample: string, hasReport: boolean): Placement {
  if (roleOf(sample) !== 'test') return { sample, path: sample, mode: 'appended' };
  // A check may name its one test file, and without a report nobody could tell that a new file was never run.
  const isListed = !hasReport || grammarOf(sample)?.language === 'c' || /^tests?\.\w+$/.test(sample);
  return isListed
    ? { sample, path: sample, mode: 'replacing' }
    : { sample, path: siblingOf(sample), mode: 'standalone' };
}
