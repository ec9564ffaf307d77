import type { SgNode } from '@ast-grep/napi';
import type { Construct, Grammar } from './grammar.ts';

/** A parsed file. */
export interface Source {
  path: string;
  text: string;
  grammar: Grammar;
  root: SgNode;
}

export function kindOf(node: SgNode | null | undefined): string {
  return String(node?.kind() ?? '');
}

export function findKinds(within: SgNode, kinds: readonly string[]): SgNode[] {
  return kinds.length === 0 ? [] : within.findAll({ rule: { any: kinds.map((kind) => ({ kind })) } });
}

export function find(source: Source, construct: Construct, within: SgNode = source.root): SgNode[] {
  return findKinds(within, source.grammar.kinds[construct]);
}

export function is(source: Source, construct: Construct, node: SgNode): boolean {
  return source.grammar.kinds[construct].includes(kindOf(node));
}

/** Lines count from 1. */
export function lineOf(node: SgNode): number {
  return node.range().start.line + 1;
}

export function spans(node: SgNode, line: number): boolean {
  const { start, end } = node.range();
  return start.line < line && line <= end.line + 1;
}

/** What a call calls, as written: `assert.equal` for `assert.equal(a, b)`. */
export function calleeOf(call: SgNode): string {
  const text = call.text();
  const list = argumentListOf(call)?.text() ?? '';
  return text.slice(0, text.lastIndexOf(list)).replace(/\s+/g, '');
}

function argumentListOf(call: SgNode): SgNode | undefined {
  return call.namedChildren().findLast((child) => /^(arguments|argument_list|token_tree)$/.test(kindOf(child)));
}

export function argumentsOf(call: SgNode): SgNode[] {
  return (argumentListOf(call)?.namedChildren() ?? []).filter((child) => !kindOf(child).includes('comment'));
}

export function functionName(definition: SgNode): string | undefined {
  const declarator = definition.field('declarator')?.text();
  if (declarator !== undefined) return /(\w+)\s*\(/.exec(declarator)?.[1];
  const holder = definition.parent();
  const name = definition.field('name') ?? holder?.field('name') ?? holder?.field('key') ?? holder?.field('left');
  return name ? /[\w$]+$/.exec(name.text())?.[0] : undefined;
}

export function isDocstring(source: Source, node: SgNode): boolean {
  return source.grammar.hasDocstrings === true && kindOf(node.parent()) === 'expression_statement';
}

/** Equal for two texts that differ in layout alone. Text between a string's parts is no layout. */
export function shapeOf(source: Source, node: SgNode = source.root): string {
  if (node.isLeaf() || is(source, 'string', node) || is(source, 'comment', node)) return JSON.stringify(node.text());
  return `${kindOf(node)}(${node.children().map((child) => shapeOf(source, child))})`;
}

/** Comments and docstrings. */
export function proseOf(source: Source): SgNode[] {
  return [...find(source, 'comment'), ...find(source, 'string').filter((node) => isDocstring(source, node))];
}

/** The file with these nodes replaced. Nodes must not overlap. */
export function rewrite(source: Source, replacements: readonly (readonly [SgNode, string])[]): string {
  // The root starts at the first token, so the white space before it has to be put back.
  const lead = source.text.slice(0, Math.max(0, source.text.indexOf(source.root.text())));
  return lead + source.root.commitEdits(replacements.map(([node, text]) => node.replace(text)));
}

/** The file without these nodes, with every other line where it was. */
export function blankOut(source: Source, nodes: readonly SgNode[]): string {
  return rewrite(
    source,
    nodes.map((node) => [node, node.text().replace(/[^\n]/g, '')]),
  );
}

/** A string literal's content as written, without its quotes. */
export function contentOf(literal: SgNode): string {
  return /^[a-z]*#*("""|'''|["'`])(.*)\1#*$/is.exec(literal.text())?.[2] ?? literal.text();
}
