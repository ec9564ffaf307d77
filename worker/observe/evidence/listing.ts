import { numberLines } from '../../code/lines.ts';
import type { Item } from './gatherer.ts';
import { type CodeFile, holds, type Span } from './project.ts';

/** A cut costs about as much as this many lines. */
const SMALLEST_CUT = 3;

export function sizeOf(code: CodeFile, lines: Iterable<number>): number {
  return [...lines].reduce((total, line) => total + Math.min(code.lines[line - 1]?.length ?? 0, 400) + 5, 0);
}

export function linesIn(code: CodeFile, { start, end }: Span): number[] {
  return Array.from({ length: Math.min(end, code.lines.length) - start + 1 }, (_, index) => start + index);
}

/** As much of a span as fits: its first line, then code before long comments, and the nearest to `focus` first. */
export function excerpt(code: CodeFile, span: Span, focus: readonly number[], limit: number): number[] {
  const isLongProse = (line: number): boolean =>
    code.prose.some(
      (prose) => prose.end - prose.start > 2 * SMALLEST_CUT && holds(prose, line - 2) && line < prose.end,
    );
  const distance = (line: number): number =>
    Math.min(...[...focus, span.end].map((at, rank) => Math.abs(line - at) + 3 * rank));
  const rest = linesIn(code, span).filter((line) => line !== span.start && !isLongProse(line));
  const chosen = [span.start];
  let size = sizeOf(code, chosen);
  for (const line of rest.sort((a, b) => distance(a) - distance(b))) {
    size += sizeOf(code, [line]);
    if (size > limit) break;
    chosen.push(line);
  }
  return chosen;
}

/** These lines as the `view` tool shows them. */
export function listing(file: string, code: CodeFile, lines: Iterable<number>): Item {
  const runs: Span[] = [];
  for (const line of [...lines].sort((a, b) => a - b)) {
    const last = runs.at(-1);
    if (last && line - last.end <= SMALLEST_CUT) last.end = line;
    else runs.push({ file, start: line, end: line });
  }
  const text = runs.map(({ start, end }) => numberLines(code.lines, start, end)).join('\n[…]\n');
  return { heading: `view ${file}`, text, limit: text.length };
}
