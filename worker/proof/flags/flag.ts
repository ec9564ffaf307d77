import type { SgNode } from '@ast-grep/napi';
import { oneLine } from '../../../src/domain/text.ts';
import type { FailureKind } from '../../../src/domain/triage.ts';
import type { Source } from '../../code/syntax/source.ts';
import { holdsCode } from '../../languages/file-roles.ts';
import type { Signs } from '../../languages/parts/proof-rules.ts';
import { grammarOf, parseSource } from '../../languages/sources.ts';
import type { Place } from '../locate.ts';
import { changedCode, type Edit } from '../patch/edits.ts';
import { surplus, tokensOf } from '../patch/tokens.ts';
import { nodesShowing } from '../syntax-rules.ts';
import { SCRIPT_SIGNS } from './script-signs.ts';

/** What a rule is shown: the patch, and the failure that it claims to fix. */
export interface FlagInput {
  source: readonly Edit[];
  tests: readonly Edit[];
  settings: readonly Edit[];
  failure: {
    kind: FailureKind;
    text: string;
    testNames: readonly string[];
    places: readonly Place[];
    /** The text of tests that have no syntax tree: shell scripts, and cases kept as data. */
    samples: string;
    hasReport: boolean;
  };
  /** Whether the base's source has this text anywhere. */
  isInBaseSource(text: string): Promise<boolean>;
}

/** A pattern that honest fixes can have too. It asks for a person's judgement and never refuses a patch. */
export interface Flag {
  text: string;
  /** It could keep any test from failing. */
  tampers?: boolean;
}

export type Rule = (input: FlagInput) => Flag[] | Promise<Flag[]>;

export interface Sighting {
  path: string;
  line: number;
  text: string;
}

export function at({ path, line, text }: Sighting): string {
  return `${path}:${line} (${oneLine(text, 100)})`;
}

/** Code in a language that has no parser here. */
export function isScript(edit: Edit): boolean {
  return holdsCode(edit) && !grammarOf(edit.path);
}

/** The lines of code that the patch adds, other than by moving them. */
export function newLines(edits: readonly Edit[]): Sighting[] {
  const changes = edits.map((edit) => ({ path: edit.path, ...changedCode(edit) }));
  const added = changes.flatMap(({ path, added }) => added.map(({ number, text }) => ({ path, line: number, text })));
  return surplus(
    changes.flatMap(({ removed }) => removed.map(({ text }) => text)),
    added,
    ({ text }) => text,
  );
}

/** The nodes that `select` finds after the patch and not before it. */
export function newNodes(
  edits: readonly Edit[],
  select: (source: Source) => SgNode[],
): (Sighting & { node: SgNode; source: Source })[] {
  const keyOf = (node: SgNode): string => node.text().replace(/\s+/g, '');
  const before = edits.flatMap((edit) => {
    const source = parseSource(edit.oldPath, edit.before);
    return source ? select(source).map(keyOf) : [];
  });
  const after = edits.flatMap(({ path, after: text }) => {
    const source = parseSource(path, text);
    return source
      ? select(source).map((node) => ({ path, line: node.range().start.line + 1, text: node.text(), node, source }))
      : [];
  });
  return surplus(before, after, ({ node }) => keyOf(node));
}

function linesShowing(path: string, text: string | null, sign: keyof Signs): Sighting[] {
  const source = parseSource(path, text);
  const numbers = source ? nodesShowing(source, sign).map((node) => node.range().start.line) : [];
  const lines = text?.split('\n') ?? [];
  return [...new Set(numbers)].map((number) => ({ path, line: number + 1, text: lines[number]?.trim() ?? '' }));
}

/** The lines that show a sign after the patch, and did not before it. */
export function newSigns(edits: readonly Edit[], sign: keyof Signs): Sighting[] {
  const keyOf = ({ text }: Sighting): string => tokensOf(text.replace(/[;,]$/, '')).join(' ');
  const before = edits.flatMap((edit) => linesShowing(edit.oldPath, edit.before, sign)).map(keyOf);
  const after = edits.flatMap((edit) => linesShowing(edit.path, edit.after, sign));
  const inScripts = newLines(edits.filter(isScript)).filter(({ text }) => SCRIPT_SIGNS[sign]?.line.test(text));
  return [...surplus(before, after, keyOf), ...inScripts];
}

/** The same where the patch only counts if it makes more of them, since a line that has one may just be reworded. */
export function addedSigns(edits: readonly Edit[], sign: keyof Signs): Sighting[] {
  const added = newSigns(edits, sign);
  return added.length > newSigns(reversed(edits), sign).length ? added : [];
}

export function reversed(edits: readonly Edit[]): Edit[] {
  return edits.map((edit) => ({
    ...edit,
    path: edit.oldPath,
    oldPath: edit.path,
    before: edit.after,
    after: edit.before,
  }));
}
