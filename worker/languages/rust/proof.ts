import { calleeOf, type Source } from '../../code/syntax/source.ts';
import { type Canary, callsTo, canariesOf, wrongLiteral } from '../parts/canaries.ts';
import { nodeLike, type ProofRules, type Signs, type SyntaxRule } from '../parts/proof-rules.ts';

function canaries(source: Source): Canary[] {
  return canariesOf(callsTo(source, /^assert(_eq|_ne)?!$/), (call) => {
    // A macro's arguments are bare tokens: the expected value is a literal only if it stands alone after the comma.
    const tokens = call.namedChildren().at(-1)?.children() ?? [];
    const comma = tokens.findIndex((token) => token.text() === ',');
    const [expected, next] = tokens.slice(comma + 1);
    const alone = calleeOf(call) === 'assert_eq!' && expected && /^[,)]$/.test(next?.text() ?? '');
    return (alone ? wrongLiteral(source, expected) : undefined) ?? [call, `{ ${call.text()}; assert!(false) }`];
  });
}

function method(name: RegExp): SyntaxRule['rule'] {
  return { ...nodeLike('field_identifier', name), inside: { inside: { kind: 'call_expression' } } };
}

const ATTRIBUTE = 'attribute_item inner_attribute_item';

const signs: Signs = {
  setsExitStatus: [
    {
      rule: nodeLike('call_expression', /^((std::)?process::|libc::)?_?exit\(0\)/),
      matches: ['std::process::exit(0);'],
      ignores: ['std::process::exit(2);'],
    },
  ],
  replacesAssertions: [
    {
      rule: nodeLike('macro_definition', /^macro_rules! (assert\w*|panic)\b/),
      matches: ['macro_rules! assert_eq { ($($t:tt)*) => {} }'],
      ignores: ['macro_rules! row { () => {} }'],
    },
  ],
  changesEquality: [],
  detectsTests: [
    {
      rule: nodeLike(`macro_invocation ${ATTRIBUTE}`, /^(#!?\[)?cfg(_attr)?!?\(.*\b(test|debug_assertions)\b/),
      matches: ['fn f() -> bool { cfg!(test) }', 'const A: &[u8] = &[1, #[cfg(test)] 2];'],
      ignores: ['#[cfg(unix)]\nfn f() {}'],
    },
  ],
  readsSurroundings: [
    {
      rule: nodeLike(
        'scoped_identifier identifier',
        /\b(env::(vars?|var_os|args|current_exe)|option_env|thread::current|Backtrace)$/,
      ),
      matches: ['let name = std::env::current_exe();'],
      ignores: ['let folder = std::env::temp_dir();'],
    },
  ],
  dropsErrors: [
    {
      rule: nodeLike('call_expression', /^(\w+::)*catch_unwind\(/),
      matches: ['panic::catch_unwind(work);'],
      ignores: ['unwind(stack);'],
    },
  ],
  ignoresResult: [
    {
      rule: {
        any: [
          method(/^(unwrap_or(_default|_else)?|ok|flatten)$/),
          nodeLike('let_declaration match_pattern let_condition', /^(let _ = |Err\(_\w*\)$|let Ok\()/),
        ],
      },
      matches: ['g().unwrap_or(0);', 'let _ = g();', 'match g() { Ok(n) => n, Err(_) => 0 };'],
      ignores: ['g().unwrap();', 'let ok = a.ok;'],
    },
  ],
  passesErrorOn: [
    {
      rule: { any: [{ kind: 'try_expression' }, method(/^(unwrap|expect)$/), nodeLike('call_expression', /^Err\(/)] },
      matches: ['g()?;', 'g().unwrap();', 'return Err(Empty);'],
      ignores: ['g().unwrap_or(0);'],
    },
  ],
  suppresses: [
    {
      rule: nodeLike(ATTRIBUTE, /^#!?\[((allow|expect)\(|rustfmt::skip)/),
      matches: ['#[allow(dead_code)]\nfn f() {}'],
      ignores: ['#[derive(Debug)]\nstruct A;'],
    },
  ],
  escapesTypes: [],
  usesChance: [
    {
      rule: nodeLike('identifier type_identifier', /^(Hash(Map|Set)|rand|spawn)$/),
      matches: ['let a = HashMap::new();'],
      ignores: ['let a = BTreeMap::new();'],
    },
  ],
};

export const proof: ProofRules = {
  canaries,
  signs,
  waits: [
    {
      callee: /^(\w+::)*sleep$/,
      argument: 0,
      nothing: 'std::time::Duration::ZERO',
      matches: ['thread::sleep(Duration::from_millis(50));'],
      ignores: ['handle.join();'],
    },
    {
      callee: /\.(recv|wait)_timeout$/,
      argument: -1,
      nothing: 'std::time::Duration::ZERO',
      endless: 'std::time::Duration::from_secs(3600)',
      matches: ['done.recv_timeout(LIMIT);'],
      ignores: ['done.recv();'],
    },
  ],
  kinds: { binary: ['binary_expression'], branch: ['if_expression'], loop: ['for_expression', 'while_expression'] },
  testFiles: {
    holdsTests: /#\[(\w+::)?test/,
    nameBeside: (sample) => `challenge_${sample}`,
    inlineBlock: '#[cfg(test)] mod challenge { … }',
  },
};
