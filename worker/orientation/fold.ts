import { blankOut, parseSource, proseOf } from '../proof/syntax/source.ts';
import { linesOf, numberLines } from '../tools/text-file.ts';

/** A short comment gives a reason. A long one is documentation, of which this many lines are kept. */
const KEPT_PROSE_LINES = 3;

/** Returns a way to show the file's lines as `view` would, with `…` for the rest of each long comment. */
export function foldedView(path: string, lines: readonly string[]): (first: number, last: number) => string {
  const source = parseSource(path, lines.join('\n'));
  const code = source ? linesOf(blankOut(source, proseOf(source))) : lines;
  const isProse = (number: number): boolean => !code[number - 1]?.trim();
  return (first, last) => {
    const shown = [`${path}, lines ${first}-${last} of ${lines.length}`];
    for (let number = first, run = 0; number <= last; number++) {
      run = isProse(number) ? run + 1 : 0;
      if (run <= KEPT_PROSE_LINES) shown.push(numberLines(lines, number, number));
      else if (run === KEPT_PROSE_LINES + 1) shown.push('…');
    }
    return shown.join('\n');
  };
}
