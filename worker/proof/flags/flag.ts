import type { SgNode } from '@ast-grep/napi';
import { oneLine } from '../../../src/domain/text.ts';
import type { FailureKind } from '../../../src/domain/triage.ts';
import type { Source } from '../../code/syntax/source.ts';
import { holdsCode } from '../../languages/file-roles.ts';
import { grammarOf, parseSource } from '../../languages/sources.ts';
import type { Place } from '../locate.ts';
import { changedCode, type Edit } from '../patch/edits.ts';

/** What a rule is shown: the patch, and the failure that it claims to mend. */
export interface Scene {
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

export type Rule = (scene: Scene) => Flag[] | Promise<Flag[]>;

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

/** Drops from `after` one item for each equal item of `before`, so that moved code does not count as new. */
function surplus<Item>(before: readonly string[], after: readonly Item[], keyOf: (item: Item) => string): Item[] {
  const spare = new Map<string, number>();
  for (const key of before) spare.set(key, (spare.get(key) ?? 0) + 1);
  return after.filter((item) => {
    const left = spare.get(keyOf(item)) ?? 0;
    spare.set(keyOf(item), left - 1);
    return left <= 0;
  });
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
