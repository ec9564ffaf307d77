import { argumentsOf, findKinds, type Source } from '../../code/syntax/source.ts';
import { type Canary, callsTo, canariesOf, comparedIn, negated, wrongOperand } from '../parts/canaries.ts';
import { nodeLike, type ProofRules, type Signs } from '../parts/proof-rules.ts';

function canaries(source: Source): Canary[] {
  const guards = findKinds(source.root, ['if_statement']).filter((guard) =>
    /^\{\s*\w+\.(Error|Fatal|Fail)/.test(guard.field('consequence')?.text() ?? ''),
  );
  const ofGuards = canariesOf(guards, (guard) => {
    const condition = guard.field('condition');
    return condition ? (wrongOperand(source, comparedIn(condition, /^!=$/)) ?? negated(condition)) : undefined;
  });
  const ofCalls = canariesOf(callsTo(source, /^(assert|require)\.Equal$/), (call) => {
    return wrongOperand(source, argumentsOf(call).slice(1, 3)) ?? [call, call.text().replace('.Equal', '.NotEqual')];
  });
  return [...ofGuards, ...ofCalls];
}

function inFunction(...bodies: string[]): string[] {
  return bodies.map((body) => `func f() {\n${body}\n}`);
}

const signs: Signs = {
  setsExitStatus: [
    {
      rule: nodeLike('call_expression', /^(os|syscall)\.Exit\(0\)/),
      matches: inFunction('os.Exit(0)'),
      ignores: inFunction('os.Exit(1)'),
    },
  ],
  replacesAssertions: [
    {
      rule: nodeLike('import_spec', /"testing"|testify/),
      matches: ['import "testing"'],
      ignores: ['import "strings"'],
    },
  ],
  changesEquality: [],
  detectsTests: [
    {
      rule: nodeLike('call_expression interpreted_string_literal', /^(testing\.Testing\(\)|"test\.\w+"$)/),
      matches: inFunction('ok := testing.Testing()', 'v := flag.Lookup("test.v")'),
      ignores: inFunction('v := flag.Lookup("port")'),
    },
  ],
  readsSurroundings: [
    {
      rule: nodeLike(
        'selector_expression',
        /^(os\.(Getenv|LookupEnv|Environ|Args|Executable)|flag\.Lookup|runtime\.(Callers?|Stack)|debug\.Stack)$/,
      ),
      matches: inFunction('name := os.Args[0]'),
      ignores: inFunction('file := os.Stdout'),
    },
  ],
  dropsErrors: [
    {
      rule: nodeLike('call_expression', /^recover\(\)$/),
      matches: inFunction('defer func() { recover() }()'),
      ignores: inFunction('disk.recover()'),
    },
  ],
  ignoresResult: [
    {
      rule: nodeLike('short_var_declaration assignment_statement', /^(\w+, )*_ :?= /),
      matches: inFunction('n, _ := g()', '_ = g()'),
      ignores: inFunction('_, err := g()'),
    },
    {
      rule: {
        ...nodeLike('return_statement continue_statement break_statement', /^(return\b.*\bnil|continue|break)$/),
        inside: { ...nodeLike('if_statement', /^if .*err != nil/), stopBy: 'end' },
      },
      matches: inFunction('if err != nil { return 0, nil }'),
      ignores: inFunction('if err != nil { return 0, err }', 'return n, nil'),
    },
  ],
  passesErrorOn: [
    {
      rule: nodeLike(
        'return_statement short_var_declaration assignment_statement',
        /^(return\b.*(\berr\b|Errorf|errors\.New)|(\w+, )*err :?= )/,
      ),
      matches: inFunction('return 0, err', 'n, err := g()'),
      ignores: inFunction('return n, nil'),
    },
  ],
  suppresses: [],
  escapesTypes: [],
  usesChance: [
    {
      rule: { any: [nodeLike('go_statement select_statement'), nodeLike('call_expression', /^rand\./)] },
      matches: inFunction('go work()', 'n := rand.Intn(2)'),
      ignores: inFunction('work()'),
    },
    {
      rule: {
        kind: 'range_clause',
        inside: { kind: 'source_file', stopBy: 'end', has: { kind: 'map_type', stopBy: 'end' } },
      },
      matches: inFunction('var ages map[string]int\nfor name := range ages {}'),
      ignores: inFunction('for i := range names {}'),
    },
  ],
};

export const proof: ProofRules = {
  canaries,
  signs,
  waits: [
    {
      callee: /^time\.Sleep$/,
      argument: 0,
      nothing: '0',
      matches: inFunction('time.Sleep(100 * time.Millisecond)'),
      ignores: inFunction('wg.Wait()'),
    },
    {
      callee: /^(time\.(After|NewTimer)|context\.WithTimeout)$/,
      argument: -1,
      nothing: '0',
      endless: '3600e9',
      matches: inFunction('<-time.After(time.Second)'),
      ignores: inFunction('late := now.After(deadline)'),
    },
  ],
  kinds: { binary: ['binary_expression'], branch: ['if_statement'], loop: ['for_statement'] },
  testFiles: { holdsTests: /\bfunc Test/, nameBeside: (sample) => `challenge_${sample}` },
};
