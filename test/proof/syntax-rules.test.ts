import { describe, expect, test } from 'vitest';
import { parseWith } from '../../worker/code/syntax/parse.ts';
import { findKinds } from '../../worker/code/syntax/source.ts';
import { LANGUAGES } from '../../worker/languages/registry.ts';
import '../../worker/languages/sources.ts';
import { SCRIPT_SIGNS } from '../../worker/proof/flags/script-signs.ts';
import { COMMENT_MARKERS } from '../../worker/proof/flags/suppressions.ts';
import { nodesMatching, timesIn } from '../../worker/proof/syntax-rules.ts';

function expectExamples({ matches, ignores }, finds) {
  expect([matches.length, ignores.length]).not.toContain(0);
  expect(matches.filter((example) => !finds(example))).toEqual([]);
  expect(ignores.filter(finds)).toEqual([]);
}

const grammars = LANGUAGES.flatMap(({ grammars, proof }) =>
  grammars.map((grammar) => [grammar.parser, grammar, proof]),
);

describe.each(grammars)('%s', (parser, grammar, { signs, waits, kinds }) => {
  const parse = (text) => ({ path: '', text, grammar, root: parseWith(parser, text) });

  test('each sign is seen in its examples, and not in their counterparts', () => {
    for (const rule of Object.values(signs).flat()) {
      if (rule.parsers?.includes(parser) ?? true)
        expectExamples(rule, (text) => nodesMatching(parse(text), rule).length > 0);
    }
  });

  test('so is each wait', () => {
    for (const rule of waits) expectExamples(rule, (text) => timesIn(parse(text), rule).length > 0);
  });

  test('the grammar has the kinds of node that the experiments ask for', () => {
    expect(findKinds(parse('').root, Object.values(kinds).flat())).toEqual([]);
  });
});

test.each(Object.entries(SCRIPT_SIGNS))('in a script: %s', (_, rule) => {
  expectExamples(rule, (text) => rule.line.test(text));
});

test.each(COMMENT_MARKERS)('in a comment: $marker', ({ marker, examples }) => {
  const ignores = ['// The type is checked later.', '# Turn the lights off.'];
  expectExamples({ matches: examples, ignores }, (text) => marker.test(text));
});
