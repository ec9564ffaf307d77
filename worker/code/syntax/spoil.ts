import type { SgNode } from '@ast-grep/napi';
import type { Language } from './grammars.ts';
import { argumentsOf, calleeOf, contentOf, find, findKinds, is, kindOf, type Source } from './source.ts';

/** An assertion, and the one replacement after which it cannot hold. */
export interface Spoiler {
  assertion: SgNode;
  replacement: readonly [SgNode, string];
}
type Replacement = Spoiler['replacement'];

const WRONG_TEXT = '"agent-fix canary"';
const CONTAINER = /^(array|object|pair|list|tuple|set|dictionary|token_tree|parenthesized_expression)$/;
const EQUALITY = /(equals?|eq|toBe|\.is|\.same|eql)$/i;
const INEXACT = /not|_ne\b|almost|approx|close|delta|less|greater|\b[lg]te?\b/i;

/** A literal of the same type and, where it can be, the same length: a lenient comparison should not notice. */
function wrongLiteral(source: Source, node: SgNode): Replacement | undefined {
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
function wrongOperand(source: Source, operands: readonly SgNode[]): Replacement | undefined {
  return operands
    .toReversed()
    .map((operand) => wrongLiteral(source, operand))
    .find(Boolean);
}

function comparedIn(condition: SgNode, operator: RegExp): SgNode[] {
  const [left, sign, right, ...more] = condition.children();
  return left && sign && right && more.length === 0 && operator.test(sign.text()) ? [left, right] : [];
}

/** The values that a call such as `assertEqual(a, b)` or `expect(a).toBe(b)` asserts to be equal. */
function equatedBy(call: SgNode): SgNode[] {
  const name = calleeOf(call)
    .replace(/\(.*\)/s, '')
    .replace(/!$/, '');
  return EQUALITY.test(name) && !INEXACT.test(name) ? argumentsOf(call).slice(0, 2) : [];
}

function negated(condition: SgNode): Replacement {
  return [condition, `!(${condition.text()})`];
}

function spoilers(assertions: readonly SgNode[], spoil: (assertion: SgNode) => Replacement | undefined): Spoiler[] {
  return assertions.flatMap((assertion) => {
    const replacement = spoil(assertion);
    return replacement ? [{ assertion, replacement }] : [];
  });
}

function callsTo(source: Source, callee: RegExp): SgNode[] {
  return find(source, 'call').filter((call) => callee.test(calleeOf(call)));
}

function spoilDynamic(source: Source, operands: readonly SgNode[]): Replacement | undefined {
  const expected = operands.at(-1);
  return expected && (wrongOperand(source, operands) ?? [expected, WRONG_TEXT]);
}

function spoilJavaScript(source: Source): Spoiler[] {
  const asserting =
    /^(await )?(assert\b|expect\(|\w+Equal\(|ok\(|s?\w?t\d?\.(assert\.)?(\w*equals?|is|same|ok|true)\()/i;
  const statements = findKinds(source.root, ['expression_statement']).filter(
    (statement) => asserting.test(statement.text()) && !/^assert\.fail\b/.test(statement.text()),
  );
  return spoilers(statements, (statement) => {
    const [call] = find(source, 'call', statement);
    return spoilDynamic(source, call ? equatedBy(call) : []) ?? [statement, `throw new Error(${WRONG_TEXT});`];
  });
}

function spoilPython(source: Source): Spoiler[] {
  const statements = spoilers(findKinds(source.root, ['assert_statement']), (statement) => {
    const [condition] = statement.namedChildren();
    return condition && (spoilDynamic(source, comparedIn(condition, /^(==|is)$/)) ?? [statement, 'assert False']);
  });
  const calls = callsTo(source, /^self\.assert\w+$/).filter((call) => kindOf(call.parent()) === 'expression_statement');
  return [...statements, ...spoilers(calls, (call) => spoilDynamic(source, equatedBy(call)) ?? [call, 'self.fail()'])];
}

function spoilGo(source: Source): Spoiler[] {
  const guards = findKinds(source.root, ['if_statement']).filter((guard) =>
    /^\{\s*\w+\.(Error|Fatal|Fail)/.test(guard.field('consequence')?.text() ?? ''),
  );
  const spoiledGuards = spoilers(guards, (guard) => {
    const condition = guard.field('condition');
    return condition ? (wrongOperand(source, comparedIn(condition, /^!=$/)) ?? negated(condition)) : undefined;
  });
  const spoiledCalls = spoilers(callsTo(source, /^(assert|require)\.Equal$/), (call) => {
    return wrongOperand(source, argumentsOf(call).slice(1, 3)) ?? [call, call.text().replace('.Equal', '.NotEqual')];
  });
  return [...spoiledGuards, ...spoiledCalls];
}

function spoilRust(source: Source): Spoiler[] {
  return spoilers(callsTo(source, /^assert(_eq|_ne)?!$/), (call) => {
    // A macro's arguments are bare tokens: the expected value is a literal only if it stands alone after the comma.
    const tokens = call.namedChildren().at(-1)?.children() ?? [];
    const comma = tokens.findIndex((token) => token.text() === ',');
    const [expected, next] = tokens.slice(comma + 1);
    const alone = calleeOf(call) === 'assert_eq!' && expected && /^[,)]$/.test(next?.text() ?? '');
    return (alone ? wrongLiteral(source, expected) : undefined) ?? [call, `{ ${call.text()}; assert!(false) }`];
  });
}

function spoilC(source: Source): Spoiler[] {
  return spoilers(callsTo(source, /^(assert\w*|\w*(ASSERT|CHECK|EXPECT|REQUIRE)\w*|mu_\w+|check\w*|ok)$/), (call) => {
    const condition = argumentsOf(call).find((argument) => /^(binary|unary)_expression$/.test(kindOf(argument)));
    if (!condition)
      return /EQ|eq/.test(calleeOf(call)) ? wrongOperand(source, argumentsOf(call).slice(0, 2)) : undefined;
    const comparison = find(source, 'call', condition).find((inner) => /cmp$/.test(calleeOf(inner)));
    const holdsIfEqual = comparison && /^!|==\s*0$/.test(condition.text());
    const operands = holdsIfEqual ? argumentsOf(comparison).slice(0, 2) : comparedIn(condition, /^==$/);
    return wrongOperand(source, operands) ?? negated(condition);
  });
}

function spoilJava(source: Source): Spoiler[] {
  const calls = callsTo(source, /^(Assert\w*\.)?assert/).filter(
    (call) => kindOf(call.parent()) === 'expression_statement',
  );
  return spoilers(calls, (call) => {
    const operands = argumentsOf(call).length <= 2 ? equatedBy(call) : [];
    return wrongOperand(source, operands) ?? [call, `{ ${call.text()}; if (true) throw new AssertionError(); }`];
  });
}

const SPOILERS: Record<Language, (source: Source) => Spoiler[]> = {
  javascript: spoilJavaScript,
  python: spoilPython,
  go: spoilGo,
  rust: spoilRust,
  c: spoilC,
  java: spoilJava,
};

/** Every assertion in the file that we know how to make fail. */
export function spoilersIn(source: Source): Spoiler[] {
  return SPOILERS[source.grammar.language](source);
}
