import { diffArrays } from 'diff';
import { codeOf, type Edit } from '../patch/edits.ts';
import { tokensOf } from '../patch/tokens.ts';
import type { Variant } from './variant.ts';

/** Neighbouring lines that were replaced by others. Both ranges count from 0 and leave out their end. */
export interface Hunk {
  old: [number, number];
  patched: [number, number];
}

/** The patched file without one of the patch's edits. */
export interface TakeBack extends Variant {
  kind: 'removed guard' | 'changed condition' | 'changed number' | 'other';
  /** The old code that comes back. */
  restores: string;
  /** For a guard: the old file without it, and without any other edit. */
  baseWithout?: { path: string; text: string };
}

export function hunksOf({ before, after }: Pick<Edit, 'before' | 'after'>): Hunk[] {
  const lines = (text: string | null): string[] => (text ?? '').split('\n').map((line) => line.trimEnd());
  const hunks: Hunk[] = [];
  let [oldAt, patchedAt] = [0, 0];
  for (const { added, removed, count } of diffArrays(lines(before), lines(after))) {
    const [oldEnd, patchedEnd] = [oldAt + (added ? 0 : count), patchedAt + (removed ? 0 : count)];
    const last = hunks.at(-1);
    const continues = last?.old[1] === oldAt && last.patched[1] === patchedAt;
    if ((added || removed) && continues) [last.old[1], last.patched[1]] = [oldEnd, patchedEnd];
    else if (added || removed) hunks.push({ old: [oldAt, oldEnd], patched: [patchedAt, patchedEnd] });
    [oldAt, patchedAt] = [oldEnd, patchedEnd];
  }
  return hunks;
}

/** A hunk that changes each of its lines in place is as many edits. */
function byLine(hunk: Hunk, old: readonly string[], patched: readonly string[]): Hunk[] {
  const [from, to] = [hunk.old[0], hunk.patched[0]];
  const count = hunk.old[1] - from;
  const lines = Array.from(
    { length: count },
    (_, index): Hunk => ({ old: [from + index, from + index + 1], patched: [to + index, to + index + 1] }),
  );
  const startsAlike = (line: Hunk): boolean =>
    tokensOf(old[line.old[0]] ?? '')[0] === tokensOf(patched[line.patched[0]] ?? '')[0];
  return count === hunk.patched[1] - to && lines.every(startsAlike) ? lines : [hunk];
}

/** `0x10` and `16`, or `1_000` and `1000`, are one number. */
function changesOnlyNumbers(old: readonly string[], patched: readonly string[]): boolean {
  const numberOf = (token = ''): number => (/^\d/.test(token) ? Number(token.replaceAll('_', '')) : Number.NaN);
  const pairs = old.flatMap((token, index) =>
    token === patched[index] ? [] : [[token, patched[index]].map(numberOf)],
  );
  return old.length === patched.length && !pairs.flat().some(Number.isNaN) && pairs.some(([a, b]) => a !== b);
}

/** Each edit to the file's code, taken back by itself. */
export function lineEdits(edit: Edit): TakeBack[] {
  const { path, oldPath, before, after } = edit;
  if (before === null || after === null) return [];
  const [old, patched] = [before.split('\n'), after.split('\n')];
  const [oldCode, patchedCode] = [codeOf(oldPath, before), codeOf(path, after)].map((code) => code?.split('\n') ?? []);
  const tokensIn = (lines: string[] = [], range: [number, number]): string[] =>
    tokensOf(lines.slice(...range).join('\n'));
  return hunksOf(edit)
    .flatMap((hunk) => byLine(hunk, old, patched))
    .flatMap((hunk): TakeBack[] => {
      const [removed, added] = [tokensIn(oldCode, hunk.old), tokensIn(patchedCode, hunk.patched)];
      if (removed.join(' ') === added.join(' ')) return [];
      const [start, end] = hunk.patched;
      const restored = old.slice(...hunk.old);
      return [
        {
          kind: changesOnlyNumbers(removed, added) && !/version/i.test(added.join()) ? 'changed number' : 'other',
          path,
          line: start + 1,
          restores: restored.join('\n'),
          text: patched.toSpliced(start, end - start, ...restored).join('\n'),
        },
      ];
    });
}
