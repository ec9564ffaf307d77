import { data, Evaluator, type Expr, Lexer, Parser } from '@actions/expressions';
import * as ast from '@actions/expressions/ast';
import { messageOf, UsageError } from '../../../src/domain/errors.ts';
import { oneLine } from '../../../src/domain/text.ts';

export type Value = null | boolean | number | string | Unknown | Value[] | Values;
export interface Values {
  [name: string]: Value;
}

/** A value that cannot be told yet. It is neither true nor false, and whatever depends on it is unknown too. */
export class Unknown {
  /** An expression for it, with everything that is known filled in. */
  readonly source: string;
  /** Whether it comes from a step that is replayed, and so becomes known at run time. */
  readonly deferred: boolean;
  /** What it would be if every unknown input were empty. */
  readonly guess: Value;
  /** Those of its members that are known. */
  readonly members: Values;

  constructor(source: string, facts: { deferred?: boolean; guess?: Value; members?: Values } = {}) {
    this.source = source;
    this.deferred = facts.deferred ?? false;
    this.guess = facts.guess ?? null;
    this.members = facts.members ?? {};
  }
}

const CONTEXTS = 'github env vars job jobs steps runner secrets strategy matrix needs inputs'.split(' ');
/** A cancelled replay runs no further step. */
const CONSTANTS: Record<string, boolean> = { always: true, cancelled: false };
/** What only the running job can answer, with a guess. It puts each answer in the scope, under the call's own text. */
const ASKED: Record<string, Value> = { success: true, failure: false, hashFiles: '' };
const FUNCTIONS = Object.keys({ ...CONSTANTS, ...ASKED }).map((name) => ({ name, minArgs: 0, maxArgs: 255 }));
const PLACEHOLDER = /\$\{\{((?:'[^']*'|[^'}]|\}(?!\})){0,21000})\}\}/;
const MAX_TEXT = 1024 * 1024;

export function isRecord(value: Value | undefined): value is Values {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Unknown);
}

export function guessOf(value: Value): Value {
  if (value instanceof Unknown) return value.guess;
  if (Array.isArray(value)) return value.map(guessOf);
  return isRecord(value) ? mapValues(value, guessOf) : value;
}

export function mapValues<From, To>(record: Record<string, From>, map: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value)]));
}

/** The text that GitHub would put in a script, with unknown parts empty. */
export function textOf(value: Value | undefined): string {
  return typeof value === 'string' ? value : toData(value ?? null).coerceString();
}

export function isTruthy(value: Value): boolean {
  return Boolean(guessOf(value));
}

/** Splits a template so that its expressions are at the odd indexes. */
export function splitTemplate(template: string): string[] {
  return template.split(PLACEHOLDER);
}

/** A template that gives back exactly `text`, which may be a title that someone typed. */
export function asLiteral(text: string): string {
  return text.replaceAll('${{', () => `\${{ '\${{' }}`);
}

/** Evaluates every `${{ }}` in a piece of a workflow. A string that is one expression keeps that expression's type. */
export function expand(value: Value | undefined, scope: Values): Value {
  if (Array.isArray(value)) return value.map((item) => expand(item, scope));
  if (isRecord(value)) return mapValues(value, (item) => expand(item, scope));
  if (typeof value !== 'string') return value ?? null;
  const parts = splitTemplate(value).map((part, index) => (index % 2 ? evaluate(part, scope) : part));
  if (parts.length === 3 && parts[0] === '' && parts[2] === '') return parts[1] ?? null;
  const guess = bounded(parts.map(textOf).join(''));
  const unknowns = parts.filter((part) => part instanceof Unknown);
  if (unknowns.length === 0) return guess;
  const format = parts.map((part) =>
    part instanceof Unknown ? `{${unknowns.indexOf(part)}}` : textOf(part).replace(/[{}]/g, '$&$&'),
  );
  return derived(`format(${[format.join(''), ...unknowns].map(sourceOf).join(', ')})`, unknowns, guess);
}

/** A condition that does not ask how the job has gone holds only while no step has failed. */
export function asksStatus(test: string): boolean {
  return /\b(success|failure|always|cancelled)\s*\(/i.test(test.replace(/'[^']*'/g, ''));
}

/** Evaluates an `if`, which may or may not be wrapped in `${{ }}`. */
export function condition(test: Value | undefined, scope: Values): boolean | Unknown {
  if (test === undefined || test === null || test === '') return true;
  const text = textOf(test).trim();
  const [before, wrapped, after, ...more] = splitTemplate(text);
  const isTemplate = wrapped !== undefined && Boolean(before || after || more.length > 0);
  const value = isTemplate ? expand(text, scope) : evaluate(wrapped ?? text, scope, true);
  return value instanceof Unknown ? value : isTruthy(value);
}

/** With `truthOnly`, `unknown && false` is false, though which false value it is cannot be told. */
export function evaluate(source: string, scope: Values, truthOnly = false): Value {
  try {
    const tree = new Parser(new Lexer(source).lex().tokens, CONTEXTS, FUNCTIONS).parse();
    return tree ? reduce(tree, scope, truthOnly) : null;
  } catch (error) {
    const cause = `The expression "${oneLine(source, 120)}" cannot be evaluated: ${oneLine(messageOf(error), 200)}`;
    throw new UsageError(cause, 'Correct it in the workflow.');
  }
}

/** Walks the tree to track unknown values, and leaves each operation on known ones to GitHub's evaluator. */
function reduce(node: Expr, scope: Values, truthOnly = false): Value {
  if (node instanceof ast.Grouping) return reduce(node.group, scope, truthOnly);
  if (node instanceof ast.Logical) return reduceLogical(node, scope, truthOnly);
  if (node instanceof ast.IndexAccess) return reduceIndex(node, scope);
  if (node instanceof ast.FunctionCall) return reduceCall(node, scope);
  if (node instanceof ast.ContextAccess) return member(scope, node.name.lexeme) ?? new Unknown(node.name.lexeme);
  if (node instanceof ast.Unary) {
    const operand = reduce(node.expr, scope, true);
    return derived(`!${sourceOf(operand)}`, [operand], !isTruthy(operand));
  }
  if (!(node instanceof ast.Binary)) return run(node);
  const [left, right] = [reduce(node.left, scope), reduce(node.right, scope)];
  const result = run(new ast.Binary(literal(left), node.operator, literal(right)));
  return derived(`(${sourceOf(left)} ${node.operator.lexeme} ${sourceOf(right)})`, [left, right], result);
}

function reduceLogical(node: ast.Logical, scope: Values, truthOnly: boolean): Value {
  const stopsOn = node.operator.lexeme === '||';
  const open: Value[] = [];
  for (const argument of node.args) {
    const value = reduce(argument, scope, truthOnly);
    const decides = !(value instanceof Unknown) && isTruthy(value) === stopsOn;
    if (decides && truthOnly) return value;
    if (decides || value instanceof Unknown || argument === node.args.at(-1)) open.push(value);
    if (decides) break;
  }
  const result = open.find((value) => isTruthy(value) === stopsOn) ?? open.at(-1) ?? null;
  if (open.length === 1) return result;
  return derived(`(${open.map(sourceOf).join(` ${node.operator.lexeme} `)})`, open, guessOf(result));
}

function reduceIndex(node: ast.IndexAccess, scope: Values): Value {
  const base = reduce(node.expr, scope);
  if (node.index instanceof ast.Star) {
    const items = base instanceof Unknown ? base.guess : base;
    return derived(`${sourceOf(base)}.*`, [base], items && typeof items === 'object' ? Object.values(items) : []);
  }
  const index = reduce(node.index, scope);
  const key = textOf(index);
  if (!(index instanceof Unknown)) {
    if (isRecord(base)) return member(base, key) ?? null;
    const known = base instanceof Unknown ? member(base.members, key) : undefined;
    if (known !== undefined) return known;
  }
  const access = (item: Value): Value => run(new ast.IndexAccess(literal(item), literal(index)));
  const items = guessOf(base);
  const filters = isFiltered(node.expr) && Array.isArray(items);
  const result = filters ? items.map(access).filter((item) => item !== null) : access(items);
  const suffix = typeof index === 'string' && /^[a-z_][\w-]*$/i.test(key) ? `.${key}` : `[${sourceOf(index)}]`;
  return derived(sourceOf(base) + suffix, [base, index], result);
}

function isFiltered(node: Expr): boolean {
  return node instanceof ast.IndexAccess && (node.index instanceof ast.Star || isFiltered(node.expr));
}

function reduceCall(node: ast.FunctionCall, scope: Values): Value {
  const name = node.functionName.lexeme.toLowerCase();
  if (name in CONSTANTS) return CONSTANTS[name] ?? null;
  const args = node.args.map((argument) => reduce(argument, scope));
  const source = `${node.functionName.lexeme}(${args.map(sourceOf).join(', ')})`;
  const guess = member(ASKED, name);
  if (guess !== undefined) return member(scope, source) ?? new Unknown(source, { deferred: true, guess });
  try {
    return derived(source, args, run(new ast.FunctionCall(node.functionName, args.map(literal))));
  } catch (error) {
    // fromJSON refuses the empty text that stands in for an unknown value.
    if (args.some((argument) => argument instanceof Unknown || !textOf(argument))) return derived(source, args, null);
    throw error;
  }
}

function derived(source: string, operands: Value[], result: Value): Value {
  const unknowns = operands.filter((operand) => operand instanceof Unknown);
  if (unknowns.length === 0) return typeof result === 'string' ? bounded(result) : result;
  return new Unknown(bounded(source), { deferred: unknowns.some(({ deferred }) => deferred), guess: result });
}

function bounded(text: string): string {
  if (text.length > MAX_TEXT) throw new UsageError('An expression grows beyond 1 MiB.', 'Simplify it.');
  return text;
}

function member(record: Values, name: string): Value | undefined {
  if (Object.hasOwn(record, name)) return record[name];
  return Object.entries(record).find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1];
}

function sourceOf(value: Value): string {
  if (value instanceof Unknown) return value.source;
  if (typeof value === 'string') return `'${value.replaceAll("'", "''")}'`;
  return value && typeof value === 'object' ? `fromJSON(${sourceOf(JSON.stringify(guessOf(value)))})` : String(value);
}

function toData(value: Value): data.ExpressionData {
  return JSON.parse(JSON.stringify(guessOf(value)), data.reviver);
}

function literal(value: Value): Expr {
  return { accept: (visitor) => visitor.visitLiteral({ literal: toData(value) } as ast.Literal) };
}

function run(node: Expr): Value {
  return JSON.parse(JSON.stringify(new Evaluator(node, new data.Dictionary()).evaluate(), data.replacer));
}
