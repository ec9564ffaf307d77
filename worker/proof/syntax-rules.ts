import type { SgNode } from '@ast-grep/napi';
import { argumentsOf, is, type Source } from '../code/syntax/source.ts';
import { callsTo } from '../languages/parts/canaries.ts';
import type { ProofRules, Signs, SyntaxRule, WaitRule } from '../languages/parts/proof-rules.ts';
import { languageOf } from '../languages/sources.ts';

export function rulesOf({ path }: Source): ProofRules {
  const language = languageOf(path);
  if (!language) throw new Error(`${path} was parsed, and belongs to no language`);
  return language.proof;
}

export function nodesMatching(source: Source, { rule, parsers }: SyntaxRule): SgNode[] {
  return parsers && !parsers.includes(source.grammar.parser) ? [] : source.root.findAll({ rule });
}

export function nodesShowing(source: Source, sign: keyof Signs): SgNode[] {
  return rulesOf(source).signs[sign].flatMap((rule) => nodesMatching(source, rule));
}

/** The arguments that say how long these calls wait. */
export function timesIn(source: Source, { callee, argument, nothing }: WaitRule): SgNode[] {
  return callsTo(source, callee).flatMap((call) => {
    const given = argumentsOf(call);
    const time =
      typeof argument === 'number'
        ? given.at(argument)
        : given.find((node) => node.namedChildren()[0]?.text() === argument)?.field('value');
    const isTime = time && !is(source, 'function', time) && !/^(None|null|nil)$|^\w+=/.test(time.text());
    return isTime && time.text() !== nothing ? [time] : [];
  });
}
