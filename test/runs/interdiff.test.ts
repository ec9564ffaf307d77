import { createPatch, diffArrays } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { interdiff } from '../../src/runs/interdiff.ts';

const textOf = (lines) => lines.map((line) => `${line}\n`).join('');

function patchOf(base, changed, name = 'a') {
  const hunks = createPatch(name, textOf(base), textOf(changed), '', '', { context: 3 })
    .split('\n')
    .slice(4)
    .join('\n');
  return hunks && `diff --git a/${name} b/${name}\n${hunks}`;
}

const edits = fc.array(fc.tuple(fc.nat(40), fc.nat(2), fc.nat(2)), { maxLength: 4 });

test('it shows just the lines in which the two patched files differ', () => {
  fc.assert(
    fc.property(fc.nat(40), edits, edits, edits, (length, shared, first, second) => {
      const base = Array.from({ length }, (_, index) => `line ${index}`);
      const edited = (lines, changes, mark) =>
        changes.reduce(
          (file, [at, cut, added], turn) =>
            file.toSpliced(at, cut, ...Array.from({ length: added }, (_, index) => `${mark}${turn}.${index}`)),
          lines,
        );
      const common = edited(base, shared, 'both');
      const [earlier, later] = [edited(common, first, 'earlier'), edited(common, second, 'later')];
      const expected = diffArrays(earlier, later).flatMap(({ added, removed, value }) =>
        added || removed ? value.map((line) => (added ? '+' : '-') + line) : [],
      );
      const shown = interdiff(patchOf(base, earlier), patchOf(base, later));
      expect(
        shown
          .split('\n')
          .filter((line) => /^[+-]/.test(line))
          .sort(),
      ).toEqual(expected.sort());
      expect(shown).not.toContain('\0');
    }),
    { seed: 17, numRuns: 300 },
  );
});

test('it leaves out a file that both change alike, and names one that has no lines to show', () => {
  const same = patchOf(['a'], ['b'], 'same');
  expect(interdiff(same, same)).toBe('');
  expect(interdiff(same, same.replace('-a\n', '[private key]\n'))).toContain('cannot be compared');
  expect(interdiff(same, `diff --git a/run b/run\nold mode 100644\nnew mode 100755\n${same}`)).toMatch(
    /^diff --git a\/run b\/run\n[^\n]*mode[^\n]*$/,
  );
});
