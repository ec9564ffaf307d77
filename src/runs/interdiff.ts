import { isDeepStrictEqual } from 'node:util';
import { parsePatch, type StructuredPatchHunk, structuredPatch } from 'diff';

/** Stands for a line of the base that neither patch quotes. No text file holds it. */
const UNKNOWN = '\0';
const MOST_LINES = 200_000;
const MOST_EDITS = 5000;

/** Each file's part of a git diff, by its header. Blob ids are left out, as they say nothing that the hunks do not. */
function filesOf(patch: string): Map<string, string> {
  const parts = patch.split(/^(?=diff --git )/m).filter(Boolean);
  return new Map(parts.map((part) => [part.slice(0, part.indexOf('\n')), part.replace(/^index .*\n/m, '')]));
}

/** Null for hunks that do not add up, as when a bundle's masking has joined lines. */
function hunksOf(part: string): StructuredPatchHunk[] | null {
  const start = part.search(/^@@ /m);
  try {
    return start < 0 ? [] : (parsePatch(part.slice(start))[0]?.hunks ?? []);
  } catch {
    return null;
  }
}

function side({ lines }: StructuredPatchHunk, sign: '-' | '+'): string[] {
  return lines.filter((line) => line[0] === sign || line[0] === ' ').map((line) => line.slice(1));
}

/** As much of the base file as the hunks show. */
function baseOf(hunks: readonly StructuredPatchHunk[]): string[] | null {
  const length = hunks.reduce((most, { oldStart, oldLines }) => Math.max(most, oldStart + oldLines - 1), 0);
  if (length > MOST_LINES) return null;
  const base = Array.from({ length }, (_, index) => UNKNOWN + index);
  for (const hunk of hunks)
    for (const [index, line] of side(hunk, '-').entries()) base[hunk.oldStart - 1 + index] = line;
  return base;
}

function applied(base: readonly string[], hunks: readonly StructuredPatchHunk[]): string {
  const lines = hunks.reduceRight(
    (file, hunk) => [
      ...file.slice(0, hunk.oldStart - 1),
      ...side(hunk, '+'),
      ...file.slice(hunk.oldStart - 1 + hunk.oldLines),
    ],
    base,
  );
  return lines.map((line) => `${line}\n`).join('');
}

function shown({ newStart, lines }: StructuredPatchHunk): string[] {
  const isUnknown = (line = ''): boolean => line[1] === UNKNOWN;
  const first = lines.findIndex((line) => !isUnknown(line));
  const known = lines.slice(first, lines.findLastIndex((line) => !isUnknown(line)) + 1);
  return [`@@ line ${newStart + first} @@`, ...known.map((line) => (isUnknown(line) ? `${line[0]}…` : line))];
}

function fileDifference(earlier: string, later: string): string[] {
  const [before, after] = [hunksOf(earlier), hunksOf(later)];
  if (!before || !after) return ['The two cannot be compared'];
  const base = baseOf([...before, ...after]);
  const options = { context: 3, maxEditLength: MOST_EDITS };
  const changes = base && structuredPatch('', '', applied(base, before), applied(base, after), '', '', options);
  if (!changes) return ['The difference is too large to show'];
  return changes.hunks.length > 0 ? changes.hunks.flatMap(shown) : ['Its bytes, name, mode or last line break differ'];
}

export function isSamePatch(earlier: string, later: string): boolean {
  return isDeepStrictEqual(filesOf(earlier), filesOf(later));
}

/**
 * What `later` does that `earlier` did not, for people to read; empty when they make the same files. Both are diffs
 * from one commit, and between them they quote every line in which they differ, so no repository is needed.
 */
export function interdiff(earlier: string, later: string): string {
  const [before, after] = [filesOf(earlier), filesOf(later)];
  const headers = [...new Set([...before.keys(), ...after.keys()])].sort();
  return headers
    .filter((header) => before.get(header) !== after.get(header))
    .flatMap((header) => [header, ...fileDifference(before.get(header) ?? '', after.get(header) ?? '')])
    .join('\n');
}
