import { find, findKinds, kindOf, type Source } from '../../code/syntax/source.ts';
import { type Canary, callsTo, canariesOf, comparedIn, equatedBy, farValue, wrongValue } from '../parts/canaries.ts';
import type { ProofRules } from '../parts/proof-rules.ts';
import { signs } from './signs.ts';

function canaries(source: Source): Canary[] {
  const statements = canariesOf(findKinds(source.root, ['assert_statement']), (statement) => {
    const [condition] = statement.namedChildren();
    const operands = condition ? comparedIn(condition, /^(==|is)$/) : [];
    const near = operands.flatMap((operand) => find(source, 'call', operand).slice(0, 1)).map(farValue);
    return near.find(Boolean) ?? wrongValue(source, operands) ?? [statement, 'assert False'];
  });
  const calls = callsTo(source, /^self\.assert\w+$/).filter((call) => kindOf(call.parent()) === 'expression_statement');
  const raising = findKinds(source.root, ['with_statement']).filter((statement) =>
    /^with (pytest\.|self\.assert)?(raises|warns|Raises|Warns)/.test(statement.text()),
  );
  return [
    ...statements,
    ...canariesOf(calls, (call) => wrongValue(source, equatedBy(call)) ?? farValue(call) ?? [call, 'self.fail()']),
    ...canariesOf(raising, (statement) => {
      const body = statement.field('body');
      return body ? [body, 'pass'] : undefined;
    }),
  ];
}

export const proof: ProofRules = {
  canaries,
  signs,
  waits: [
    {
      callee: /^(\w+\.)?sleep$/,
      argument: 0,
      nothing: '0',
      matches: ['time.sleep(0.1)', 'await asyncio.sleep(delay)'],
      ignores: ['await asyncio.sleep(0)'],
    },
    {
      callee: /./,
      argument: 'timeout',
      nothing: '0',
      endless: '3600',
      matches: ['worker.join(timeout=2)'],
      ignores: ['worker.join()', 'get(url, timeout=None)'],
    },
    {
      callee: /\.wait$/,
      argument: 0,
      nothing: '0',
      endless: '3600',
      matches: ['Event().wait(0.2)'],
      ignores: ['done.wait()'],
    },
  ],
  kinds: {
    binary: ['binary_operator', 'comparison_operator', 'boolean_operator'],
    branch: ['if_statement', 'elif_clause'],
    loop: ['for_statement', 'while_statement'],
  },
  testFiles: {
    holdsTests: /\bdef test|^assert\b/m,
    nameBeside: (sample) =>
      sample.replace(/^(tests?_|tests?(?=\.py))?/, (prefix) => `${prefix.replace(/^tests?$/, '$&_')}challenge_`),
  },
};
