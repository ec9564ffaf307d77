import fc from 'fast-check';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { decodeText } from '../../src/domain/encoding.ts';

const REPORT = 'The “total” is €5 too low when it is 25 °C, as the example in the documentation shows.\n';

test.each([
  ['utf-8', false],
  ['utf-8', true],
  ['utf-16le', true],
  ['utf-16le', false],
  ['utf-16be', true],
  ['utf-16be', false],
  ['windows-1252', false],
])('reads %s (mark: %s)', (encoding, addBOM) => {
  expect(decodeText(iconv.encode(REPORT, encoding, { addBOM }))).toBe(REPORT);
});

test('never misreads UTF-8', () => {
  const property = fc.property(fc.string({ unit: 'grapheme' }), (text) => decodeText(Buffer.from(text)) === text);
  expect(fc.check(property, { seed: 1, numRuns: 500 }).counterexample).toBeNull();
});
