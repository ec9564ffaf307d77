import fc from 'fast-check';
import { expect, test } from 'vitest';
import { probes } from '../../worker/languages/go/probes.ts';
import { passagesOf } from '../../worker/observe/evidence/passages.ts';
import { parseRecords } from '../../worker/observe/evidence/probe.ts';
import { render } from '../../worker/observe/evidence/render.ts';
import { rankLines } from '../../worker/observe/evidence/spectrum.ts';

test('evidence never exceeds its limit, and keeps every heading, with hypotheses last', () => {
  const text = fc.array(fc.string({ unit: 'grapheme', maxLength: 400, size: 'max' }), { maxLength: 30 });
  const item = fc.record({ lines: text, limit: fc.integer({ min: 200, max: 4000 }), hypothesis: fc.boolean() });
  fc.assert(
    fc.property(fc.array(item, { maxLength: 10 }), (given) => {
      const items = given.map((each, index) => ({ ...each, heading: `item ${index}`, text: each.lines.join('\n') }));
      const evidence = render(items, 8000);
      expect(evidence.length).toBeLessThanOrEqual(8000);
      for (const { heading } of items) expect(evidence).toContain(heading);
      expect(evidence).not.toMatch(/Hypothesis[\s\S]*\$ item/);
    }),
    { seed: 1, numRuns: 15 },
  );
});

test('Ochiai ranks a line by the failing runs that execute it, and the passing runs that do not', () => {
  const run = (passed, ...lines) => ({ passed, lines: new Set(lines.map((line) => `a.py:${line}`)) });
  const ranked = rankLines([run(false, 1, 2, 3), run(false, 1, 2), run(true, 1, 3, 4), run(true, 1)]);
  expect(ranked.map(({ line, score }) => [line, score.toFixed(2)])).toEqual([
    [2, '1.00'],
    [1, '0.71'],
    [3, '0.50'],
  ]);
});

test("Go's profile gives the executed lines under the project's paths", () => {
  const profile = 'mode: set\nexample.test/m/sub/a.go:3.14,4.9 1 1\nexample.test/m/a.go:7.2,8.3 1 0\n';
  expect(probes.coverage.linesIn(profile, ['a.go', 'sub/a.go'])).toEqual(
    [3, 4].map((line) => ({ file: 'sub/a.go', line })),
  );
});

test('whatever else a process writes among the records, the sound ones are kept', () => {
  const record = { type: 'coverage', file: 'a.py', lines: [1] };
  fc.assert(
    fc.property(fc.oneof(fc.string(), fc.json()), (noise) => {
      expect(parseRecords(`${noise}\n${JSON.stringify(record)}\n{"type":"cov`)).toEqual([record]);
    }),
    { seed: 1 },
  );
});

test('passages are short, and hold each line with text once, under its number', () => {
  const line = fc.constantFrom('', ' ', 'a', '  b', '\tc', '    d');
  fc.assert(
    fc.property(fc.array(line, { maxLength: 400, size: 'max' }), (lines) => {
      const passages = passagesOf('file', lines);
      const numbered = (texts, first) => texts.flatMap((text, n) => (text.trim() ? [`${first + n}|${text}`] : []));
      expect(passages.flatMap(({ text, first }) => numbered(text.split('\n'), first))).toEqual(numbered(lines, 1));
      expect(passages.filter(({ first, last }) => last - first >= 70)).toEqual([]);
    }),
    { seed: 1 },
  );
});
