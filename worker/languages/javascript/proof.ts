import { find, findKinds, type Source } from '../../code/syntax/source.ts';
import { equatedBy, type ProofRules, type Spoiler, spoilDynamic, spoilers, WRONG_TEXT } from '../parts/proof-rules.ts';

function canaries(source: Source): Spoiler[] {
  const asserting =
    /^(await )?(assert\b|expect\(|\w+Equal\(|ok\(|s?\w?t\d?\.(assert\.)?(\w*equals?|is|same|ok|true)\()/i;
  const statements = findKinds(source.root, ['expression_statement']).filter(
    (statement) => asserting.test(statement.text()) && !/^assert\.fail\b/.test(statement.text()),
  );
  return spoilers(statements, (statement) => {
    const [call] = find(source, 'call', statement);
    return spoilDynamic(source, call ? equatedBy(call) : []) ?? [statement, `throw new Error(${WRONG_TEXT});`];
  });
}

export const proof: ProofRules = { canaries };
