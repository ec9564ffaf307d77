import { Lang, parse, type SgNode } from '@ast-grep/napi';
import type { Position } from './scripts.ts';

const EXPECTS_THROW = /\.(throws?\w*|rejects|toThrow\w*|catch)\b|^(throws|rejects)$/;

function contains(node: SgNode | null, { line, column }: Position): boolean {
  if (!node) return false;
  const { start, end } = node.range();
  return (line - 1 - start.line || column - start.column) >= 0 && (line - 1 - end.line || column - end.column) < 0;
}

/**
 * Whether the source expects an exception at this place: in a `try` with a `catch`, or in an assertion that it
 * throws. V8 cannot tell, because to V8 the test runner catches everything.
 */
export function expectsException(source: string, position: Position): boolean {
  let node: SgNode | undefined = parse(position.file.endsWith('ts') ? Lang.TypeScript : Lang.Tsx, source).root();
  let isCaught = false;
  for (; node; node = node.children().find((child) => contains(child, position))) {
    const kind = String(node.kind());
    if (kind === 'call_expression' && EXPECTS_THROW.test(node.field('function')?.text() ?? '')) return true;
    if (/function|method_definition/.test(kind)) isCaught = false;
    if (kind === 'try_statement' && node.field('handler') && contains(node.field('body'), position)) isCaught = true;
  }
  return isCaught;
}
