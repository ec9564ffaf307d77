import { argumentsOf, find, kindOf, type Source } from '../../code/syntax/source.ts';
import { type Canary, canariesOf, WRONG_TEXT, wrongValue } from '../parts/canaries.ts';
import type { ProofRules } from '../parts/proof-rules.ts';
import { signs } from './signs.ts';

const BODY = /^(program|body_statement|block_body|then|else)$/;

function canaries(source: Source): Canary[] {
  const assertions = find(source, 'call').filter((call) => {
    const method = call.field('method')?.text() ?? '';
    return (
      BODY.test(kindOf(call.parent())) && /^((assert|refute)(_\w+)?|(must|wont)_\w+|to|not_to|to_not)$/.test(method)
    );
  });
  return canariesOf(assertions, (call) => {
    const method = call.field('method')?.text();
    const [first] = argumentsOf(call);
    const isEquality = method === 'to' && first !== undefined && /^(eq|eql)\b/.test(first.text());
    const ofMatcher = isEquality ? argumentsOf(first) : [];
    const expected = /^(assert|must)_equal$/.test(method ?? '') ? argumentsOf(call).slice(0, 1) : ofMatcher;
    return wrongValue(source, expected) ?? [call, `raise ${WRONG_TEXT}`];
  });
}

export const proof: ProofRules = {
  canaries,
  signs,
  waits: [
    {
      callee: /^(Kernel\.)?sleep$/,
      argument: 0,
      nothing: '0',
      matches: ['sleep 0.1', 'sleep(delay)'],
      ignores: ['sleep 0'],
    },
  ],
  kinds: { binary: ['binary'], branch: ['if', 'elsif'], loop: ['while', 'until', 'for'] },
  testFiles: {
    holdsTests: /\bdef test_|^\s*(it|specify|test) ['"]/m,
    nameBeside: (sample) => sample.replace(/^(test_)?/, '$1challenge_'),
  },
};
