import type { SgNode } from '@ast-grep/napi';
import { argumentsOf, find, findKinds, type Source } from '../../code/syntax/source.ts';
import { type Canary, canariesOf, equatedBy, farValue, matcherOf, WRONG_TEXT, wrongValue } from '../parts/canaries.ts';
import type { ProofRules } from '../parts/proof-rules.ts';
import { signs } from './signs.ts';

const ASSERTING =
  /^(await |return )?(assert\b(?!\.fail\b)|expect\(|\w+Equal\(|ok\(|s?\w?t\d?\.(assert\.)?(\w*equals?|is|same|ok|true|throws)\()/i;

/** Code that has to throw is replaced by code that does not. */
function withoutThrow(source: Source, call: SgNode): Canary['replacement'] | undefined {
  const matcher = matcherOf(call);
  const holder = /^expect\.toThrow/.test(matcher) ? find(source, 'call', call)[1] : call;
  const [thrower] = holder ? argumentsOf(holder) : [];
  return thrower && /^expect\.toThrow|\.throws$/.test(matcher) ? [thrower, '() => {}'] : undefined;
}

function canaries(source: Source): Canary[] {
  const statements = findKinds(source.root, ['expression_statement', 'return_statement']).filter((statement) =>
    ASSERTING.test(statement.text()),
  );
  return canariesOf(statements, (statement) => {
    const [call] = find(source, 'call', statement);
    const replacement = call && (wrongValue(source, equatedBy(call)) ?? farValue(call) ?? withoutThrow(source, call));
    // An unconditional throw would make the rest unreachable, which type checkers report.
    return replacement ?? [statement, `if (Date.now()) throw new Error(${WRONG_TEXT});`];
  });
}

export const proof: ProofRules = {
  canaries,
  signs,
  waits: [
    {
      callee: /^(\w+\.)?(sleep|delay|wait|pause|waitForTimeout)$/,
      argument: 0,
      nothing: '0',
      matches: ['await sleep(50)', 'await page.waitForTimeout(LONG)'],
      ignores: ['await wait()', 'await ready(50)'],
    },
    {
      callee: /^(\w+\.)?setTimeout$/,
      argument: -1,
      nothing: '0',
      endless: '3_600_000',
      matches: ['await new Promise((resolve) => setTimeout(resolve, 50))', 'await setTimeout(50)'],
      ignores: ['clearTimeout(timer)', 'setTimeout(() => go())', 'setTimeout(go, 0)'],
    },
  ],
  kinds: {
    binary: ['binary_expression'],
    branch: ['if_statement', 'ternary_expression'],
    loop: ['for_statement', 'while_statement'],
  },
  testFiles: {
    holdsTests: /\b(test|it|describe)(\.\w+)?\(|\bassert\b/,
    nameBeside: (sample) => sample.replace(/^(tests?[-_])?/, '$&challenge_'),
  },
};
