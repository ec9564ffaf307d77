const LONGEST_LINE = 400;

export function linesOf(text: string): string[] {
  return text.replace(/\r?\n$/, '').split(/\r?\n/);
}

/** Numbers lines `first` to `last`, counting from 1, with a `B` on each of `breakpoints`. */
export function numberLines(lines: readonly string[], first: number, last: number, breakpoints: number[] = []): string {
  const start = Math.max(first, 1);
  return lines
    .slice(start - 1, last)
    .map((line, index) => {
      const shown = line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line;
      return `${breakpoints.includes(start + index) ? 'B ' : ''}${start + index}|${shown}`;
    })
    .join('\n');
}
