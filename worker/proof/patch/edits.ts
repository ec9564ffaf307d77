import { posix } from 'node:path';
import { diffArrays } from 'diff';
import type { Plan } from '../../../src/domain/plan.ts';
import type { FileChange, Repository } from '../../code/git/repository.ts';
import { SUBMODULE_MODE } from '../../code/git/trees.ts';
import { blankOut, proseOf, shapeOf } from '../../code/syntax/source.ts';
import { inlineTests } from '../../code/syntax/tests.ts';
import { holdsCode, isCode, isLockfile, type Role, roleOf } from '../../languages/file-roles.ts';
import { parseSource } from '../../languages/sources.ts';
import { filesHolding } from '../grep.ts';
import { withBaseSettings } from './manifests.ts';

/** One changed file. `before` and `after` are null where the file does not exist. */
export interface Edit {
  path: string;
  oldPath: string;
  role: Role;
  before: string | null;
  after: string | null;
}

export interface Line {
  number: number;
  text: string;
}

const SCRIPT_FILES = ['package.json', 'Makefile', 'pytest.ini', 'pyproject.toml'];

/** Data that only tests and checkers read is theirs, wherever it lies, unless data is all that the project has. */
async function isTestData(repository: Repository, base: string, path: string, commands: string): Promise<boolean> {
  if (isCode(path) || !/\.\w+$/.test(path) || /^(src|lib)\/|(^|\/)(go\.mod|requirements.*)$/.test(path)) return false;
  const isSource = (file: string): boolean => isCode(file) && roleOf(file, commands) === 'source';
  // Cases are often read by the folder.
  for (const name of [posix.basename(path), ...path.split('/').slice(-2, -1)]) {
    const readers = (await filesHolding(repository, base, name, '-F')).filter(isCode);
    if (readers.length > 0) return !readers.some(isSource) && (await repository.listFiles(base)).some(isSource);
  }
  return false;
}

export async function readEdits(
  repository: Repository,
  { base, tree, plan }: { base: string; tree: string; plan: Plan },
  changes: readonly FileChange[],
): Promise<Edit[]> {
  const scripts = await Promise.all(SCRIPT_FILES.map((file) => repository.readFile(base, file)));
  const commands = [...plan.steps.map((step) => step.run), ...scripts].join('\n');
  const baseFiles = await repository.listFiles(base);
  const edits: Edit[] = [];
  for (const { path, oldPath = path, mode } of changes) {
    if (mode === SUBMODULE_MODE || isLockfile(path)) continue;
    const [before, after] = await Promise.all([repository.readFile(base, oldPath), repository.readFile(tree, path)]);
    // A test or a setting that is renamed out of the runner's sight is still one.
    const oldRole = roleOf(oldPath, commands, baseFiles);
    const named = oldRole === 'source' ? roleOf(path, commands, baseFiles) : oldRole;
    const isTest =
      named === 'docs'
        ? commands.includes('doctest') && /^\s*>>> /m.test(before ?? '')
        : named === 'source' && (await isTestData(repository, base, oldPath, commands));
    edits.push({ path, oldPath, role: isTest ? 'test' : named, before, after });
  }
  return edits;
}

function linesOf(text: string | null): string[] {
  return text === null ? [] : text.split('\n').map((line) => line.trim());
}

/** Blank lines and indentation are ignored. */
export function changedLines({ before, after }: Pick<Edit, 'before' | 'after'>): { added: Line[]; removed: Line[] } {
  const added: Line[] = [];
  const removed: Line[] = [];
  let [oldNumber, newNumber] = [1, 1];
  for (const part of diffArrays(linesOf(before), linesOf(after))) {
    for (const text of part.value) {
      if (part.added && text) added.push({ number: newNumber, text });
      if (part.removed && text) removed.push({ number: oldNumber, text });
      if (!part.added) oldNumber += 1;
      if (!part.removed) newNumber += 1;
    }
  }
  return { added, removed };
}

/** Where a line of one version is in another; undefined if it was changed or removed. */
export function followLine(from: string, to: string, line: number): number | undefined {
  let [oldNumber, newNumber] = [1, 1];
  for (const { added, removed, count } of diffArrays(linesOf(from), linesOf(to))) {
    if (!added && line < oldNumber + count) return removed ? undefined : newNumber + line - oldNumber;
    if (!added) oldNumber += count;
    if (!removed) newNumber += count;
  }
  return undefined;
}

/** A file's code: no comments or docstrings, with every line where it was. */
export function codeOf(path: string, text: string | null): string | null {
  const source = parseSource(path, text);
  return source ? blankOut(source, proseOf(source)) : (text?.replace(/^[ \t]*#(?!!).*$/gm, '') ?? null);
}

export function changedCode(edit: Edit): { added: Line[]; removed: Line[] } {
  return changedLines({ before: codeOf(edit.oldPath, edit.before), after: codeOf(edit.path, edit.after) });
}

/** White space alone has changed, and the syntax tree has not. */
export function changesOnlyLayout({ path, oldPath, before, after }: Edit): boolean {
  if (path !== oldPath || before?.replace(/\s/g, '') !== after?.replace(/\s/g, '')) return false;
  const [old, patched] = [parseSource(path, before), parseSource(path, after)];
  return old !== null && patched !== null && before !== after && shapeOf(old) === shapeOf(patched);
}

/** A source file as its code and the tests inside it. */
export function splitInlineTests(path: string, text: string | null): { code: string | null; tests: string } {
  const source = parseSource(path, text);
  const tests = source ? inlineTests(source) : [];
  if (!source || tests.length === 0) return { code: text, tests: '' };
  return { code: blankOut(source, tests), tests: tests.map((node) => node.text()).join('\n') };
}

/** What the patch does to the product, less the tests inside source files. */
export function sourceEdits(edits: readonly Edit[]): Edit[] {
  return edits
    .filter((edit) => edit.role === 'source')
    .map((edit) => ({
      ...edit,
      before: splitInlineTests(edit.oldPath, edit.before).code,
      after: splitInlineTests(edit.path, edit.after).code,
    }));
}

/** The edits to the product's code, with each file's whole text, from which variants of the patch can be made. */
export function productEdits(edits: readonly Edit[]): Edit[] {
  return edits.filter((edit) => edit.role === 'source' && holdsCode(edit));
}

/** What the patch does to tests and their data, wherever they live. */
export function testEdits(edits: readonly Edit[]): Edit[] {
  return edits.flatMap((edit) => {
    if (edit.role !== 'source') return edit.role === 'test' ? [edit] : [];
    const before = splitInlineTests(edit.oldPath, edit.before).tests;
    const after = splitInlineTests(edit.path, edit.after).tests;
    return before === after ? [] : [{ ...edit, before, after }];
  });
}

/** What the patch does to the way the check runs. */
export function settingEdits(edits: readonly Edit[]): Edit[] {
  return edits.flatMap((edit) => {
    if (edit.role === 'runner' || edit.role === 'lint' || edit.role === 'build') return [edit];
    if (edit.role !== 'manifest' || edit.before === null || edit.after === null) return [];
    return withBaseSettings(edit.path, edit.before, edit.after) === edit.after ? [] : [edit];
  });
}
