import { argumentsOf, kindOf, type Source } from '../../code/syntax/source.ts';
import { callsTo, equatedBy, type ProofRules, type Spoiler, spoilers, wrongOperand } from '../parts/proof-rules.ts';

function canaries(source: Source): Spoiler[] {
  const calls = callsTo(source, /^(Assert\w*\.)?assert/).filter(
    (call) => kindOf(call.parent()) === 'expression_statement',
  );
  return spoilers(calls, (call) => {
    const operands = argumentsOf(call).length <= 2 ? equatedBy(call) : [];
    return wrongOperand(source, operands) ?? [call, `{ ${call.text()}; if (true) throw new AssertionError(); }`];
  });
}

export const proof: ProofRules = { canaries };
