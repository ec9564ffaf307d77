import { argumentsOf, kindOf, type Source } from '../../code/syntax/source.ts';
import { type Canary, callsTo, canariesOf, equatedBy, wrongOperand } from '../parts/canaries.ts';
import { nodeLike, type ProofRules, type Signs } from '../parts/proof-rules.ts';

function canaries(source: Source): Canary[] {
  const calls = callsTo(source, /^(Assert\w*\.)?assert/).filter(
    (call) => kindOf(call.parent()) === 'expression_statement',
  );
  return canariesOf(calls, (call) => {
    const operands = argumentsOf(call).length <= 2 ? equatedBy(call) : [];
    return wrongOperand(source, operands) ?? [call, `{ ${call.text()}; if (true) throw new AssertionError(); }`];
  });
}

const signs: Signs = {
  setsExitStatus: [
    {
      rule: nodeLike('method_invocation', /^(System\.exit\(0\)|Runtime\.getRuntime\(\)\.(halt|addShutdownHook)\()/),
      matches: ['System.exit(0);', 'Runtime.getRuntime().halt(0);'],
      ignores: ['System.exit(1);'],
    },
  ],
  replacesAssertions: [
    {
      rule: nodeLike('import_declaration', /\borg\.(junit|testng|mockito)\b/),
      matches: ['import static org.junit.Assert.fail;'],
      ignores: ['import java.util.List;'],
    },
  ],
  changesEquality: [],
  detectsTests: [
    {
      rule: nodeLike('string_literal', /^"(org\.junit|surefire\.|org\.gradle\.test)/),
      matches: ['Class.forName("org.junit.Test");'],
      ignores: ['Class.forName("org.h2.Driver");'],
    },
  ],
  readsSurroundings: [
    {
      rule: nodeLike('identifier', /^(getenv|getProperty|getStackTrace|StackWalker)$/),
      matches: ['System.getenv("CI");'],
      ignores: ['System.nanoTime();'],
    },
  ],
  dropsErrors: [
    {
      rule: nodeLike('finally_clause', /^finally\W*return\b/),
      matches: ['try { a(); } finally { return 1; }'],
      ignores: ['try { a(); } finally { close(); }'],
    },
  ],
  ignoresResult: [],
  passesErrorOn: [],
  suppresses: [
    {
      rule: nodeLike('annotation', /^@Suppress\w*Warnings/),
      matches: ['@SuppressWarnings("all") class A {}'],
      ignores: ['@Named("all") class A {}'],
    },
  ],
  escapesTypes: [],
  usesChance: [
    {
      rule: nodeLike('identifier type_identifier', /^(Hash(Map|Set)|[rR]andom|shuffle|Thread|parallelStream)$/),
      matches: ['Set<String> names = new HashSet<>();'],
      ignores: ['Set<String> names = new TreeSet<>();'],
    },
  ],
};

export const proof: ProofRules = {
  canaries,
  signs,
  waits: [
    {
      callee: /\.sleep$/,
      argument: 0,
      nothing: '0',
      matches: ['Thread.sleep(100);', 'TimeUnit.SECONDS.sleep(1);'],
      ignores: ['worker.join();'],
    },
    {
      callee: /\.await(Termination)?$/,
      argument: 0,
      nothing: '0',
      endless: '3_600_000',
      matches: ['latch.await(5, TimeUnit.SECONDS);'],
      ignores: ['latch.await();'],
    },
  ],
  kinds: {
    binary: ['binary_expression'],
    branch: ['if_statement', 'ternary_expression'],
    loop: ['for_statement', 'while_statement'],
  },
  testFiles: { holdsTests: /@(Parameterized)?Test|\bmain\(/, nameBeside: (sample) => `Challenge${sample}` },
};
