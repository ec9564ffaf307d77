import { structuredPatch } from 'diff';
import { clip } from '../../../src/domain/text.ts';
import { linesOf } from '../../code/lines.ts';
import { find, spans } from '../../code/syntax/source.ts';
import { parseSource } from '../../languages/sources.ts';
import type { Edit } from '../../proof/patch/edits.ts';

const CONTEXT_LINES = 25;

/** The first and last line, counting from 1. */
type Range = readonly [number, number];

/** In the new text. A removal is marked by the line that now stands in its place. */
function changedRanges(before: string, after: string): Range[] {
  const { hunks } = structuredPatch('', '', before, after, '', '', { context: 0, stripTrailingCr: true });
  return hunks.map(({ newStart, newLines }) => [newStart, newStart + Math.max(newLines - 1, 0)]);
}

function withTheirFunctions(path: string, text: string, changes: readonly Range[]): Range[] {
  const source = parseSource(path, text);
  const functions = source ? find(source, 'function') : [];
  return changes.flatMap((change): Range[] => {
    const innermost = functions.findLast((node) => spans(node, change[0]))?.range();
    return innermost ? [change, [innermost.start.line + 1, innermost.end.line + 1]] : [change];
  });
}

function show(lines: readonly string[], ranges: readonly Range[], context: number): string {
  const isShown = (number: number): boolean =>
    ranges.some(([first, last]) => first - context <= number && number <= last + context);
  return lines
    .flatMap((line, index) => {
      if (isShown(index + 1)) return [line];
      return index === 0 || isShown(index) ? ['…'] : [];
    })
    .join('\n');
}

/** A short file whole. Of a long one, the changed functions where they fit, and as much around every change as does. */
export function excerptOf({ path, before, after }: Pick<Edit, 'path' | 'before' | 'after'>, limit: number): string {
  const text = after ?? '';
  if (text.length <= limit) return text;
  const lines = linesOf(text);
  const changes = changedRanges(before ?? '', text);
  for (const ranges of [withTheirFunctions(path, text, changes), changes]) {
    for (let context = CONTEXT_LINES; context >= 0; context -= 1) {
      const shown = show(lines, ranges, context);
      if (shown.length <= limit) return shown;
    }
  }
  return clip(show(lines, changes, 0), limit);
}
