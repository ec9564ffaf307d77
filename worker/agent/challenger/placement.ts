import path from 'node:path/posix';
import type { Repository } from '../../code/git/repository.ts';
import { definitionsAround, definitionsIn } from '../../code/syntax/tests.ts';
import { isTestFile, roleOf } from '../../languages/file-roles.ts';
import { languageOf, parseSource } from '../../languages/sources.ts';
import { changedCode, type Edit, productEdits, testEdits } from '../../proof/patch/edits.ts';
import { tokensOf } from '../../proof/patch/tokens.ts';
import type { Patch } from '../../proof/patch/trees.ts';

/** Where the challenger's tests go so that the project's own check collects them. */
export interface Placement {
  /** An existing file with tests, to imitate. */
  sample: string;
  path: string;
  /** Tests that build files list by name replace one that is; tests inside a source file may need its private items. */
  mode: 'standalone' | 'replacing' | 'appended';
  /** What the replaced program's output is compared with. It is emptied, or no other program could pass. */
  expectedOutput?: string;
}

/** What is known of the tests that the check really runs. */
export interface KnownTests {
  /** The files that the runner reported tests from. Empty where it names none. */
  files: ReadonlySet<string>;
  /** The names of the tests that show the fix. */
  targets: readonly string[];
}

const MOST_CANDIDATES = 60;

function stemOf(file: string): string {
  return path.basename(file).replace(/\..*/, '');
}

function changedNames(edit: Edit): string[] {
  const source = parseSource(edit.path, edit.after);
  const definitions = source ? definitionsIn(source) : [];
  return changedCode(edit).added.flatMap(({ number }) =>
    definitionsAround(definitions, number).map(({ name }) => name),
  );
}

/** Where the runner says which files it ran, only those count: a library's `testing` folder holds no tests. */
function mayHoldTests(file: string, { files }: KnownTests): boolean {
  const language = languageOf(file);
  if (!language) return false;
  if (files.size > 0 && isTestFile(file)) return files.has(file);
  return roleOf(file) === 'test' || language.proof.testFiles.inlineBlock !== undefined;
}

/** Files with tests, the nearest to the change first. After the first come only those that have to do with it. */
export async function rankTestFiles({ repository, tree, edits }: Patch, known: KnownTests): Promise<string[]> {
  const product = productEdits(edits);
  const written = testEdits(edits).map((edit) => edit.path);
  const languages = new Set(product.map((edit) => languageOf(edit.path)));
  const stems = product.map((edit) => stemOf(edit.path));
  const names = new Set([...stems, ...product.flatMap(changedNames)]);
  const titles = known.targets.map(
    (name) =>
      name
        .split(/ > |::/)
        .at(-1)
        ?.replace(/[[/].*/, '') ?? '',
  );
  const nearness = (file: string): number =>
    Number(written.includes(file)) * 3 +
    // CTest names a test after its program.
    Number(known.targets.some((name) => name === stemOf(file) || name.includes(path.basename(file)))) * 4 +
    Number(stems.some((stem) => stemOf(file).includes(stem)));
  const inLanguage = (file: string): number => Number(languages.has(languageOf(file))) * 8;
  const candidates = (await repository.listFiles(tree))
    .filter((file) =>
      mayHoldTests(file, { ...known, files: new Set(known.files.size > 0 ? [...known.files, ...written] : []) }),
    )
    .sort((a, b) => nearness(b) + inLanguage(b) - nearness(a) - inLanguage(a))
    .slice(0, MOST_CANDIDATES);
  const ranked: { file: string; score: number }[] = [];
  for (const file of candidates) {
    const text = (await repository.readFile(tree, file)) ?? '';
    if (!languageOf(file)?.proof.testFiles.holdsTests.test(text)) continue;
    const holdsTarget = titles.some((title) => title.length > 5 && text.includes(title));
    const usesChange = tokensOf(text).some((token) => names.has(token));
    ranked.push({ file, score: nearness(file) + Number(holdsTarget) * 3 + Number(usesChange) * 2 });
  }
  return ranked
    .sort((a, b) => b.score + inLanguage(b.file) - a.score - inLanguage(a.file))
    .filter(({ score }, index) => index === 0 || score > 0)
    .map(({ file }) => file);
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
  const name = languageOf(sample)?.proof.testFiles.nameBeside?.(path.basename(sample));
  // A check may name its one test file, and without a report nobody could tell that a new file was never run.
  return name === undefined || !hasReport || /^tests?\.\w+$/.test(sample)
    ? { sample, path: sample, mode: 'replacing' }
    : { sample, path: path.join(path.dirname(sample), name), mode: 'standalone' };
}

/** For tests in a language that has no folder of ours, such as shell scripts: the script that the check starts. */
export async function testScriptOf(repository: Repository, tree: string): Promise<string | undefined> {
  return (await repository.listFiles(tree)).find((file) => isTestFile(file) && /\.(ba)?sh$/.test(file));
}
