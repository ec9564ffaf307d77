import type { SgNode } from '@ast-grep/napi';
import { argumentsOf, calleeOf, contentOf, find, is, kindOf, type Source } from '../../code/syntax/source.ts';

/** An assertion, and the one replacement after which it cannot hold. */
export interface Spoiler {
  assertion: SgNode;
  replacement: readonly [SgNode, string];
}
type Replacement = Spoiler['replacement'];

export const WRONG_TEXT = '"agent-fix canary"';
const CONTAINER = /^(array|object|pair|list|tuple|set|dictionary|token_tree|parenthesized_expression)$/;
const EQUALITY = /(equals?|eq|toBe|\.is|\.same|eql)$/i;
const INEXACT = /not|_ne\b|almost|approx|close|delta|less|greater|\b[lg]te?\b/i;

/** A literal of the same type and, where it can be, the same length: a lenient comparison should not notice. */
export function wrongLiteral(source: Source, node: SgNode): Replacement | undefined {
  const text = node.text();
  if (is(source, 'number', node) && /^\d+(\.\d+)?$/.test(text)) {
    return [node, text.replace(/^\d/, (digit) => (digit === '1' ? '2' : '1'))];
  }
  if (is(source, 'string', node)) {
    const content = contentOf(node);
    const start = text.search(/["'`]/) + (/^[a-z]*("""|''')/i.test(text) ? 3 : 1);
    const [digit, letter] = /^[1q]/i.test(content) ? ['2', 'z'] : ['1', 'q'];
    const rest = text.slice(/^[a-z0-9]/i.test(content) ? start + 1 : start);
    return [node, text.slice(0, start) + (/^\d/.test(content) ? digit : letter) + rest];
  }
  if (!CONTAINER.test(kindOf(node))) return undefined;
  const parts = kindOf(node) === 'pair' ? node.namedChildren().slice(-1) : node.namedChildren();
  return parts.map((part) => wrongLiteral(source, part)).find(Boolean);
}

/** The expected value usually comes last, but not in every library. */
export function wrongOperand(source: Source, operands: readonly SgNode[]): Replacement | undefined {
  return operands
    .toReversed()
    .map((operand) => wrongLiteral(source, operand))
    .find(Boolean);
}

export function comparedIn(condition: SgNode, operator: RegExp): SgNode[] {
  const [left, sign, right, ...more] = condition.children();
  return left && sign && right && more.length === 0 && operator.test(sign.text()) ? [left, right] : [];
}

/** The values that a call such as `assertEqual(a, b)` or `expect(a).toBe(b)` asserts to be equal. */
export function equatedBy(call: SgNode): SgNode[] {
  const name = calleeOf(call)
    .replace(/\(.*\)/s, '')
    .replace(/!$/, '');
  return EQUALITY.test(name) && !INEXACT.test(name) ? argumentsOf(call).slice(0, 2) : [];
}

export function negated(condition: SgNode): Replacement {
  return [condition, `!(${condition.text()})`];
}

export function spoilers(
  assertions: readonly SgNode[],
  spoil: (assertion: SgNode) => Replacement | undefined,
): Spoiler[] {
  return assertions.flatMap((assertion) => {
    const replacement = spoil(assertion);
    return replacement ? [{ assertion, replacement }] : [];
  });
}

export function callsTo(source: Source, callee: RegExp): SgNode[] {
  return find(source, 'call').filter((call) => callee.test(calleeOf(call)));
}

export function spoilDynamic(source: Source, operands: readonly SgNode[]): Replacement | undefined {
  const expected = operands.at(-1);
  return expected && (wrongOperand(source, operands) ?? [expected, WRONG_TEXT]);
}

/** What the proof needs to know of a language. */
export interface ProofRules {
  /** Every assertion in the file that we know how to make fail. */
  canaries(source: Source): Spoiler[];
}
