import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shellQuote } from '../../src/domain/text.ts';
import { splitCommands, splitStatements } from '../../worker/code/shell/commands.ts';

test.each([
  ['a 1 && b "x; y" || c | d >out; e', ['a 1', 'b "x; y"', 'c', 'd >out', 'e']],
  ['if [ -f x ]; then\n  é 😀 # no; more\nfi\nfor f in *; do b "$f"; done', ['[ -f x ]', 'é 😀', 'b "$f"']],
  ['case $x in a|b) one ;; *) two ;; esac', ['one', 'two']],
  ['cat <<EOF >f\nrm -rf x\nEOF\nnext', ['cat <<EOF >f rm -rf x EOF', 'next']],
  ['sudo -u me A=$(b; c) timeout -k 1 5m /usr/bin/npm \\\n  test', ['npm test']],
  ["tox -e ${{ a && 'b' || 'c' }} && d", ["tox -e ${{ a && 'b' || 'c' }}", 'd']],
])('%j has the commands %j', (script, commands) => {
  expect(splitCommands(script).map(({ bare }) => bare)).toEqual(commands);
});

test('a pipeline is one statement', () => {
  expect(splitStatements('a | b 2>&1 && c').map(({ text }) => text)).toEqual(['a | b 2>&1', 'c']);
});

test('quoted words come back as they were', () => {
  const word = fc.string({ unit: fc.constantFrom(...'ab é😀;&|$()"\'\\\n#*'), minLength: 1 });
  const property = fc.property(fc.array(word), (words) => {
    const script = `first && run ${words.map(shellQuote).join(' ')}; last`;
    expect(splitCommands(script).map((command) => command.words)).toEqual([['first'], ['run', ...words], ['last']]);
  });
  fc.assert(property, { seed: 1 });
});

test('any text gives commands that lie in it', () => {
  const property = fc.property(fc.string({ unit: fc.constantFrom(...'ab é;&|$(){}<>"\'`\\\n#') }), (script) => {
    for (const { text, start } of splitCommands(script)) expect(script.startsWith(text, start)).toBe(true);
  });
  fc.assert(property, { seed: 1 });
});
