import { argumentsOf, calleeOf, find, kindOf, type Source } from '../../code/syntax/source.ts';
import {
  callsTo,
  comparedIn,
  negated,
  type ProofRules,
  type Spoiler,
  spoilers,
  wrongOperand,
} from '../parts/proof-rules.ts';

function canaries(source: Source): Spoiler[] {
  return spoilers(callsTo(source, /^(assert\w*|\w*(ASSERT|CHECK|EXPECT|REQUIRE)\w*|mu_\w+|check\w*|ok)$/), (call) => {
    const condition = argumentsOf(call).find((argument) => /^(binary|unary)_expression$/.test(kindOf(argument)));
    if (!condition)
      return /EQ|eq/.test(calleeOf(call)) ? wrongOperand(source, argumentsOf(call).slice(0, 2)) : undefined;
    const comparison = find(source, 'call', condition).find((inner) => /cmp$/.test(calleeOf(inner)));
    const holdsIfEqual = comparison && /^!|==\s*0$/.test(condition.text());
    const operands = holdsIfEqual ? argumentsOf(comparison).slice(0, 2) : comparedIn(condition, /^==$/);
    return wrongOperand(source, operands) ?? negated(condition);
  });
}

export const proof: ProofRules = { canaries };
