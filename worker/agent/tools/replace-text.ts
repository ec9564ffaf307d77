export type Replacement = { text: string; line: number } | { error: string };

const LOOK_ALIKES = ["'‘’", '"“”', '-–—', ' \u00a0'];

function escapeCharacter(character: string): string {
  const group = LOOK_ALIKES.find((candidates) => candidates.includes(character));
  return group ? `[${group}]` : character.replace(/[\\^$.*+?()[\]{}|]/, '\\$&');
}

/** Matches the text whatever its line endings, trailing spaces and look-alike characters. */
function loosePattern(old: string): RegExp {
  const lines = old.split('\n').map((line) => [...line.trimEnd()].map(escapeCharacter).join(''));
  return new RegExp(lines.join('[ \\t]*\\r?\\n'), 'g');
}

function find(text: string, old: string): { start: number; end: number }[] {
  const exact = [];
  for (let start = text.indexOf(old); start >= 0; start = text.indexOf(old, start + 1)) {
    exact.push({ start, end: start + old.length });
  }
  if (exact.length > 0 || old.trim() === '') return exact;
  return [...text.matchAll(loosePattern(old))].map(({ index, 0: match }) => ({
    start: index,
    end: index + match.length,
  }));
}

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

function hintFor(text: string, old: string): string {
  const firstLine = old.trim().split('\n', 1)[0]?.trim() ?? '';
  const at = firstLine ? text.indexOf(firstLine) : -1;
  return at < 0
    ? ''
    : ` Its first line is at line ${lineAt(text, at)}: compare the indentation and the lines after it.`;
}

/** Replaces the one occurrence of `old`, which must not be empty, and leaves every other character as it was. */
export function replaceText(text: string, old: string, replacement: string): Replacement {
  const matches = find(text, old);
  const [match] = matches;
  if (!match) return { error: `"old" does not occur in the file.${hintFor(text, old)}` };
  if (matches.length > 1) {
    const lines = matches.slice(0, 10).map(({ start }) => lineAt(text, start));
    return {
      error: `"old" occurs ${matches.length} times, at lines ${lines.join(', ')}. Include more of its surroundings.`,
    };
  }
  const lineEnd = text.indexOf('\n', match.start);
  const usesCrLf = text[(lineEnd < 0 ? text.lastIndexOf('\n') : lineEnd) - 1] === '\r';
  const start = usesCrLf && text[match.start] === '\n' ? match.start - 1 : match.start;
  const edited =
    text.slice(0, start) + (usesCrLf ? replacement.replace(/\r?\n/g, '\r\n') : replacement) + text.slice(match.end);
  if (edited === text) return { error: '"new" is the same as "old", so nothing would change.' };
  return { text: edited, line: lineAt(text, match.start) };
}
