import type { SgNode } from '@ast-grep/napi';
import { find, findKinds, lineOf, rewrite, type Source } from '../../code/syntax/source.ts';
import { parseSource } from '../../languages/sources.ts';
import type { Executor } from '../executor.ts';
import { changedCode, type Edit, productEdits } from '../patch/edits.ts';
import type { Patch } from '../patch/trees.ts';
import { rulesOf } from '../syntax-rules.ts';
import { operatorOf } from './conditions.ts';
import { expectedMs, passesIn, type Retest, runVariant, type Variant } from './variant.ts';

export interface Mutant extends Variant {
  /** The line as the patch has it, and as altered. */
  original: string;
  mutated: string;
}

const OPPOSITES: Readonly<Record<string, string>> = {
  '<': '<=',
  '<=': '<',
  '>': '>=',
  '>=': '>',
  '==': '!=',
  '!=': '==',
  '===': '!==',
  '!==': '===',
  '&&': '||',
  '||': '&&',
  and: 'or',
  or: 'and',
  '+': '-',
  '-': '+',
  '*': '/',
  '%': '/',
};
const MOST_RUN = 6;
const BUDGET_MS = 8000;

function mutationsIn(source: Source): (readonly [SgNode, string])[] {
  const operators = findKinds(source.root, rulesOf(source).kinds.binary).flatMap((node) => {
    const [sign, opposite] = [node.children()[1], OPPOSITES[operatorOf(node) ?? '']];
    return sign && opposite ? [[sign, opposite] as const] : [];
  });
  const numbers = find(source, 'number')
    .filter((node) => /^\d{1,9}$/.test(node.text()))
    .map((node) => [node, String(Number(node.text()) + 1)] as const);
  return [...operators, ...numbers];
}

/** Small changes to what the patch wrote. Every changed line has one before any has a second. */
export function mutantsOf(edits: readonly Edit[]): Mutant[] {
  const ranked = edits.flatMap((edit) => {
    const source = parseSource(edit.path, edit.after);
    if (!source) return [];
    const { added, removed } = changedCode(edit);
    const isOld = (node: SgNode): boolean => removed.some(({ text }) => text.includes(node.parent()?.text() ?? ''));
    const mutations = mutationsIn(source);
    return added.flatMap(({ number, text: original }) =>
      mutations
        .filter(([node]) => lineOf(node) === number && !isOld(node))
        .map((mutation, rank) => ({ rank, source, mutation, path: edit.path, line: number, original })),
    );
  });
  return ranked
    .sort((a, b) => a.rank - b.rank)
    .slice(0, MOST_RUN)
    .map(({ source, mutation, path, line, original }) => {
      const text = rewrite(source, [mutation]);
      return { path, line, original, text, mutated: text.split('\n')[line - 1]?.trim() ?? '' };
    });
}

/** The mutants that the tests do not notice: there, the tests leave open what the right behaviour is. */
export async function survivingMutants(executor: Executor, patch: Patch, retest: Retest): Promise<Mutant[]> {
  const survivors: Mutant[] = [];
  let [spentMs, nextMs] = [0, expectedMs(retest)];
  for (const mutant of mutantsOf(productEdits(patch.edits))) {
    if (spentMs + nextMs > BUDGET_MS) break;
    const run = await runVariant(executor, patch, 'mutant', mutant, retest);
    if (passesIn(run, retest.only)) survivors.push(mutant);
    [spentMs, nextMs] = [spentMs + run.durationMs, run.durationMs];
  }
  return survivors;
}
