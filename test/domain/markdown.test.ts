import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { codeBlock, codeSpan, inert, inertTitle } from '../../src/domain/markdown.ts';
import { scrub } from '../../src/domain/scrub.ts';
import { clip } from '../../src/domain/text.ts';
import { codeCell, table } from '../../worker/report/parts.ts';

const markdown = new MarkdownIt({ html: true });
const PIECES = [
  '`',
  '``',
  '```',
  '\\',
  '\n',
  '\n\n',
  ' ',
  '|',
  '@someone',
  '#12',
  'fixes ',
  '<img src=x>',
  '![a](b)',
  '[a](b)',
];
const hostileText = fc
  .array(
    fc.constantFrom(
      ...PIECES,
      '<!--',
      '&#64;someone',
      'https://example.com/a',
      '# ',
      '- ',
      '1. ',
      '*',
      '_',
      'a',
      '~~~',
    ),
    { maxLength: 12 },
  )
  .map((pieces) => pieces.join(''));

function proseOf(html) {
  return html.replace(/<code[^>]*>[\s\S]*?<\/code>/g, ' ').replace(/<\/?(p|pre|table|thead|tbody|tr|th|td)>/g, ' ');
}

test.each([
  ['prose', inert],
  ['a code span', codeSpan],
  ['a code block', codeBlock],
  ['a table cell', (text) => table(['Name'], [[codeCell(text)]])],
])('hostile text stays text as %s', (_name, render) => {
  fc.assert(
    fc.property(hostileText, (text) => {
      const source = render(text);
      expect(proseOf(markdown.render(source))).not.toMatch(/<|@\w|#\d|https:/);
      expect(source).not.toMatch(/<!--|\bfixes\s+#\d/);
    }),
    { seed: 1, numRuns: 1500 },
  );
});

test('ordinary prose keeps its code spans and reads as written', () => {
  expect(inert('`split_words()` drops a_b, so 1 > 0.')).toBe('`split_words()` drops a_b, so 1 > 0.');
});

test('colour codes leave no residue', () => {
  expect(codeBlock('\u001b[31mred\u001b[0m')).toBe('```text\nred\n```');
});

test('a title mentions nobody and closes nothing', () => {
  expect(inertTitle('Fixes #3, thanks @someone\nand closes owner/name#4')).not.toMatch(/@\w|#\d|\n/);
});

test.each([
  `ghs_1234_${'a.B-c'.repeat(100)}`,
  `ghp_${'a1'.repeat(18)}`,
  `github_pat_${'a1_'.repeat(20)}`,
  `sk-proj-${'x9'.repeat(20)}`,
  `npm_${'b2'.repeat(18)}`,
  `AKIA${'Q7'.repeat(8)}`,
  ['eyJhbGciOiJIUzI1', 'eyJzdWIiOiIxMjM0', 'c2lnbmF0dXJlLWhlcmU'].join('.'),
  ['-----BEGIN RSA PRIVATE', ' KEY-----\nMIIEowIBAAKCAQEAabcdefgh\n-----END RSA PRIVATE', ' KEY-----'].join(''),
  'dev@example.com',
])('scrubbing masks %.12s', (secret) => {
  expect(scrub(`before ${secret} after`)).toMatch(/^before \[[a-z -]+\] after$/);
  for (const before of ['\\n', '\u001b[31m']) expect(scrub(before + secret)).not.toContain(secret.slice(-12));
});

test('scrubbing masks a password in a URL, and keeps commit ids, times and versions', () => {
  expect(scrub('redis://user:hunter2@localhost/0')).toBe('redis://user:[password]@localhost/0');
  const kept = `${'0123456789'.repeat(4)} 1766642400000 left-pad@1.3.0 @types/node`;
  expect(scrub(kept)).toBe(kept);
});

test('clipping never exceeds the limit, and leaves short text alone', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme', maxLength: 200 }), fc.nat(150), (text, limit) => {
      const clipped = clip(text, limit);
      expect(clipped.length).toBeLessThanOrEqual(limit);
      expect(clipped === text).toBe(text.length <= limit);
    }),
    { seed: 1 },
  );
});

test('a name with a version is quoted as one word, and no mention is left beside it', () => {
  expect(inert('Ran owner/action@v1.0.1.')).toBe('Ran `owner/action@v1.0.1`.');
  expect(inert('@one@two')).toBe('`@one` `@two`');
});
