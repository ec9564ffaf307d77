import type { SgNode } from '@ast-grep/napi';
import { argumentsOf, calleeOf, contentOf, find, is, kindOf, type Source } from '../../code/syntax/source.ts';

/** An assertion, and the one replacement after which it cannot hold. */
export interface Canary {
  assertion: SgNode;
  replacement: readonly [SgNode, string];
}
type Replacement = Canary['replacement'];

export const WRONG_TEXT = '"agent-fix canary"';
/** Outside any tolerance that a test of other numbers would have. */
const FAR_NUMBER = '987654321';
const CONTAINER = /^(array|object|pair|list|tuple|set|dictionary|token_tree|parenthesized_expression)$/;
const EQUALITY = /(equals?|eq|toBe|\.is|\.same|eql)$/i;
const NEARNESS = /almost|approx|close|delta/i;
const NEGATION = /not|_ne\b/i;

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

/** For a language in which any value can be compared with a string. */
export function wrongValue(source: Source, operands: readonly SgNode[]): Replacement | undefined {
  const expected = operands.at(-1);
  return expected && (wrongOperand(source, operands) ?? [expected, WRONG_TEXT]);
}

export function comparedIn(condition: SgNode, operator: RegExp): SgNode[] {
  const [left, sign, right, ...more] = condition.children();
  return left && sign && right && more.length === 0 && operator.test(sign.text()) ? [left, right] : [];
}

/** What a call asserts, less the arguments along the way: `expect.not.toBe` for `expect(a).not.toBe(b)`. */
export function matcherOf(call: SgNode): string {
  return calleeOf(call)
    .replace(/\(.*\)/s, '')
    .replace(/!$/, '');
}

/** The values that a call such as `assertEqual(a, b)` or `expect(a).toBe(b)` asserts to be equal. */
export function equatedBy(call: SgNode): SgNode[] {
  const name = matcherOf(call);
  const isExact = !NEGATION.test(name) && !NEARNESS.test(name) && !/less|greater|\b[lg]te?\b/i.test(name);
  return EQUALITY.test(name) && isExact ? argumentsOf(call).slice(0, 2) : [];
}

/** For a call such as `approx(a)` or `toBeCloseTo(a)`, whose first argument is one of two numbers said to be near. */
export function farValue(call: SgNode): Replacement | undefined {
  const [value] = argumentsOf(call);
  const name = matcherOf(call);
  return value && NEARNESS.test(name) && !NEGATION.test(name) ? [value, FAR_NUMBER] : undefined;
}

export function negated(condition: SgNode): Replacement {
  return [condition, `!(${condition.text()})`];
}

export function canariesOf(
  assertions: readonly SgNode[],
  falsify: (assertion: SgNode) => Replacement | undefined,
): Canary[] {
  return assertions.flatMap((assertion) => {
    const replacement = falsify(assertion);
    return replacement ? [{ assertion, replacement }] : [];
  });
}

export function callsTo(source: Source, callee: RegExp): SgNode[] {
  return find(source, 'call').filter((call) => callee.test(calleeOf(call)));
}
