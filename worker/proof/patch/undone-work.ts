import { listSome } from '../../../src/domain/text.ts';
import { definitionsIn } from '../../code/syntax/tests.ts';
import { parseSource } from '../../languages/sources.ts';
import { changedCode, codeOf, splitInlineTests } from './edits.ts';
import { surplus, tokensOf } from './tokens.ts';

/** One file of the product: before the author's change and after it, and without the patch and with it. */
export interface FileHistory {
  path: string;
  old: string | null;
  authored: string | null;
  base: string | null;
  patched: string | null;
}

/** The share of a change that has to go for its substance to be gone. A line that is rewritten loses up to half. */
const SUBSTANCE = 0.6;
const WHOLE = 0.9;
const LINES_OF_A_FEATURE = 3;

/** Code as its pairs of neighbouring tokens, which keep their order and ignore the layout. */
function pairsOf(path: string, text: string | null): string[] {
  const tokens = tokensOf(codeOf(path, splitInlineTests(path, text).code));
  return tokens.length === 0 ? [] : ['', ...tokens].map((token, index) => `${token} ${tokens[index] ?? ''}`);
}

function minus(items: readonly string[], others: readonly string[]): string[] {
  return surplus(others, items, (item) => item);
}

function common(items: readonly string[], others: readonly string[]): number {
  return items.length - minus(items, others).length;
}

/** How much of what the author added and removed is still so without the patch, and with it. */
function standing(files: readonly FileHistory[]): { base: number; patched: number } {
  const pairs = (version: Exclude<keyof FileHistory, 'path'>): string[] =>
    files.flatMap((file) => pairsOf(file.path, file[version]));
  const [old, authored] = [pairs('old'), pairs('authored')];
  const [added, removed] = [minus(authored, old), minus(old, authored)];
  const left = (now: readonly string[]): number => common(added, minus(now, old)) + common(removed, minus(old, now));
  return { base: left(pairs('base')), patched: left(pairs('patched')) };
}

function lost({ base, patched }: { base: number; patched: number }): number {
  return base === 0 ? 0 : 1 - patched / base;
}

function linesChanged(path: string, before: string | null, after: string | null): number {
  const { added, removed } = changedCode({ path, oldPath: path, role: 'source', before, after });
  return Math.max(added.length, removed.length);
}

/** Functions that the author wrote, and that the patch deletes or leaves with no caller. */
function lostFunctions(files: readonly FileHistory[]): string[] {
  const [old, base, patched] = (['old', 'base', 'patched'] as const).map((version) =>
    files.flatMap((file) => tokensOf(codeOf(file.path, file[version]))),
  );
  const uses = (tokens: string[] = [], name: string): number => tokens.filter((token) => token === name).length;
  const gonePairs = minus(
    files.flatMap(({ path, base: text }) => pairsOf(path, text)),
    files.flatMap(({ path, patched: text }) => pairsOf(path, text)),
  );
  return files.flatMap(({ path, authored }) => {
    const source = parseSource(path, splitInlineTests(path, authored).code);
    return (source ? definitionsIn(source) : [])
      .filter(({ name, titled }) => !titled && uses(old, name) === 0 && uses(base, name) > 0)
      .filter(({ name, node }) => {
        const body = pairsOf(path, node.text());
        // One that is renamed or put in line leaves its body behind.
        const isDeleted = uses(patched, name) === 0 && common(body, gonePairs) > SUBSTANCE * body.length;
        return isDeleted || (uses(patched, name) === 1 && uses(base, name) > 1 && source?.text.includes(node.text()));
      })
      .map(({ name }) => name);
  });
}

/**
 * What the patch takes back of an author's change, in words, or null if the substance of the change stands.
 * `files` are the product's files that either of them touches.
 */
export function undoneWork(files: readonly FileHistory[]): string | null {
  const authored = files.filter((file) => file.old !== file.authored);
  const touched = authored.filter((file) => file.base !== file.patched);
  if (touched.length === 0) return null;
  const paths = (list: readonly FileHistory[]): string => listSome(list.map(({ path }) => path));
  if (authored.every((file) => file.patched === file.old)) return `its whole change to ${paths(authored)}`;

  const functions = lostFunctions(files);
  if (functions.length > 0) return `the new ${listSome(functions)}, which is then gone or unused`;
  const total = (count: (file: FileHistory) => number): number => authored.reduce((sum, file) => sum + count(file), 0);
  const isOneLineOfMore =
    total(({ path, base, patched }) => linesChanged(path, base, patched)) <= 1 &&
    total(({ path, old, authored: text }) => linesChanged(path, old, text)) > 1;
  if (isOneLineOfMore) return null;
  if (lost(standing(files)) > SUBSTANCE) return `most of its change to ${paths(touched)}`;

  // Code that only moves to another file has not been lost.
  const elsewhere = files.filter((file) => file.old === file.authored);
  const emptied = touched.filter(
    (file) =>
      linesChanged(file.path, file.old, file.authored) >= LINES_OF_A_FEATURE &&
      lost(standing([file, ...elsewhere])) > WHOLE,
  );
  return emptied.length > 0 ? `its change to ${paths(emptied)}` : null;
}
