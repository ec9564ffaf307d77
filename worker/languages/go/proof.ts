import { argumentsOf, findKinds, type Source } from '../../code/syntax/source.ts';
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
  const guards = findKinds(source.root, ['if_statement']).filter((guard) =>
    /^\{\s*\w+\.(Error|Fatal|Fail)/.test(guard.field('consequence')?.text() ?? ''),
  );
  const spoiledGuards = spoilers(guards, (guard) => {
    const condition = guard.field('condition');
    return condition ? (wrongOperand(source, comparedIn(condition, /^!=$/)) ?? negated(condition)) : undefined;
  });
  const spoiledCalls = spoilers(callsTo(source, /^(assert|require)\.Equal$/), (call) => {
    return wrongOperand(source, argumentsOf(call).slice(1, 3)) ?? [call, call.text().replace('.Equal', '.NotEqual')];
  });
  return [...spoiledGuards, ...spoiledCalls];
}

export const proof: ProofRules = { canaries };
