/** Lines `first` to `last` of a file, counting from 1. */
export interface Passage {
  path: string;
  first: number;
  last: number;
  text: string;
}

const LONGEST_PASSAGE = 70;

function indentOf(line: string): number {
  return line.search(/\S/);
}

/** Where the least indented paragraphs begin, or else the middle. */
function cutsIn(lines: readonly string[]): number[] {
  const paragraphs = lines.flatMap((line, index) =>
    indentOf(line) >= 0 && lines[index - 1]?.trim() === '' ? [{ index, indent: indentOf(line) }] : [],
  );
  const least = paragraphs.reduce((indent, paragraph) => Math.min(indent, paragraph.indent), Infinity);
  const cuts = paragraphs.filter(({ indent }) => indent === least).map(({ index }) => index);
  return cuts.length > 0 ? cuts : [Math.floor(lines.length / 2)];
}

/** Cuts a file into pieces that read on their own. Blank lines and indentation mark those in every language. */
export function passagesOf(path: string, lines: readonly string[], first = 1): Passage[] {
  const length = lines.findLastIndex((line) => line.trim() !== '') + 1;
  const kept = lines.slice(0, length);
  if (length === 0) return [];
  if (length <= LONGEST_PASSAGE) return [{ path, first, last: first + length - 1, text: kept.join('\n') }];
  const starts = [0, ...cutsIn(kept)];
  return starts.flatMap((start, index) => passagesOf(path, kept.slice(start, starts[index + 1]), first + start));
}
