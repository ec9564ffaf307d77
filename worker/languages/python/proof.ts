import { findKinds, kindOf, type Source } from '../../code/syntax/source.ts';
import {
  callsTo,
  comparedIn,
  equatedBy,
  type ProofRules,
  type Spoiler,
  spoilDynamic,
  spoilers,
} from '../parts/proof-rules.ts';

function canaries(source: Source): Spoiler[] {
  const statements = spoilers(findKinds(source.root, ['assert_statement']), (statement) => {
    const [condition] = statement.namedChildren();
    return condition && (spoilDynamic(source, comparedIn(condition, /^(==|is)$/)) ?? [statement, 'assert False']);
  });
  const calls = callsTo(source, /^self\.assert\w+$/).filter((call) => kindOf(call.parent()) === 'expression_statement');
  return [...statements, ...spoilers(calls, (call) => spoilDynamic(source, equatedBy(call)) ?? [call, 'self.fail()'])];
}

export const proof: ProofRules = { canaries };
