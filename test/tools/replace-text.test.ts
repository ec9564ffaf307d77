import fc from 'fast-check';
import { expect, test } from 'vitest';
import { replaceText } from '../../worker/agent/tools/replace-text.ts';

test('a unique match changes nothing around it', () => {
  const text = fc.string({ unit: fc.constantFrom('a', ' ', '\t', '\n', '$', '’', '\ufeff') });
  fc.assert(
    fc.property(text, text, text, (before, after, replacement) => {
      expect(replaceText(`${before}OLD${after}`, 'OLD', replacement).text).toBe(before + replacement + after);
    }),
    { seed: 1 },
  );
});

test('a loose match keeps CRLF, and the look-alikes and trailing spaces outside it', () => {
  const text = 'keep ’this’  \r\nsay(“hi”) \r\nend\r\n';
  expect(replaceText(text, 'say("hi")\nend', 'one\ntwo')).toEqual({ text: 'keep ’this’  \r\none\r\ntwo\r\n', line: 2 });
});

test('a match that begins at a line break leaves no stray carriage return', () => {
  expect(replaceText('a\r\nb\r\n', '\nb', '\nc').text).toBe('a\r\nc\r\n');
});

test.each([
  ['x = 1\ny\nx = 1\n', 'x = 1', 'z', 'at lines 1, 3'],
  ['a\n\tif (b)\n\t\tc\n', 'if (b)\n    c', 'z', 'first line is at line 2'],
  ['abc', 'b', 'b', 'nothing would change'],
])('explains why %j cannot be edited', (text, old, replacement, words) => {
  expect(replaceText(text, old, replacement).error).toContain(words);
});
