import { calleeOf, type Source } from '../../code/syntax/source.ts';
import { callsTo, type ProofRules, type Spoiler, spoilers, wrongLiteral } from '../parts/proof-rules.ts';

function canaries(source: Source): Spoiler[] {
  return spoilers(callsTo(source, /^assert(_eq|_ne)?!$/), (call) => {
    // A macro's arguments are bare tokens: the expected value is a literal only if it stands alone after the comma.
    const tokens = call.namedChildren().at(-1)?.children() ?? [];
    const comma = tokens.findIndex((token) => token.text() === ',');
    const [expected, next] = tokens.slice(comma + 1);
    const alone = calleeOf(call) === 'assert_eq!' && expected && /^[,)]$/.test(next?.text() ?? '');
    return (alone ? wrongLiteral(source, expected) : undefined) ?? [call, `{ ${call.text()}; assert!(false) }`];
  });
}

export const proof: ProofRules = { canaries };
