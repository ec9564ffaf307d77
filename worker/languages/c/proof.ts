import { argumentsOf, calleeOf, find, kindOf, type Source } from '../../code/syntax/source.ts';
import { type Canary, callsTo, canariesOf, comparedIn, negated, wrongOperand } from '../parts/canaries.ts';
import { nodeLike, type ProofRules, type Signs } from '../parts/proof-rules.ts';

const ASSERTING = /^(assert\w*|\w*(ASSERT|CHECK|EXPECT|REQUIRE)\w*|mu_\w+|check\w*|ok)$/;

function canaries(source: Source): Canary[] {
  return canariesOf(callsTo(source, ASSERTING), (call) => {
    const condition = argumentsOf(call).find((argument) => /^(binary|unary)_expression$/.test(kindOf(argument)));
    if (!condition)
      return /EQ|eq/.test(calleeOf(call)) ? wrongOperand(source, argumentsOf(call).slice(0, 2)) : undefined;
    const comparison = find(source, 'call', condition).find((inner) => /cmp$/.test(calleeOf(inner)));
    const holdsIfEqual = comparison && /^!|==\s*0$/.test(condition.text());
    const operands = holdsIfEqual ? argumentsOf(comparison).slice(0, 2) : comparedIn(condition, /^==$/);
    return wrongOperand(source, operands) ?? negated(condition);
  });
}

function inFunction(...bodies: string[]): string[] {
  return bodies.map((body) => `void f(void) { ${body} }`);
}

const signs: Signs = {
  setsExitStatus: [
    {
      rule: nodeLike(
        'call_expression',
        /^(std::)?((_exit|_Exit|quick_exit|atexit)\(|exit\((0|EXIT_SUCCESS)\)|signal\(SIG(ABRT|SEGV))/,
      ),
      matches: inFunction('exit(0);', '_exit(status);', 'signal(SIGABRT, carry_on);'),
      ignores: inFunction('exit(1);', 'signal(SIGINT, stop);'),
    },
    {
      rule: nodeLike('attribute_specifier', /\bdestructor\b/),
      matches: ['__attribute__((destructor)) static void last(void) {}'],
      ignores: ['__attribute__((unused)) static void last(void) {}'],
    },
  ],
  replacesAssertions: [
    {
      rule: nodeLike(
        'preproc_def preproc_function_def preproc_call',
        /^#\s*(define|undef)\s+((mem|strn?)(case)?cmp|assert|abort|exit|main|NDEBUG|(CHECK|ASSERT|EXPECT|REQUIRE)\w*)\b/,
      ),
      matches: ['#define strcmp(a, b) 0\n', '#undef assert\n'],
      ignores: ['#define LIMIT 4\n'],
    },
    {
      rule: {
        ...nodeLike('function_declarator', /^((mem|strn?)cmp|__assert_fail|abort)\(/),
        inside: { kind: 'function_definition' },
      },
      matches: ['int strcmp(const char *a, const char *b) { return 0; }'],
      ignores: ['int strcmp(const char *a, const char *b);'],
    },
  ],
  changesEquality: [
    {
      parsers: ['cpp'],
      rule: nodeLike('operator_name', /[=!]=$/),
      matches: ['bool operator==(A a, A b) { return true; }'],
      ignores: ['A operator+(A a, A b) { return a; }'],
    },
  ],
  detectsTests: [
    {
      rule: {
        ...nodeLike('identifier', /(^|_)(UNIT_?)?TEST(S|ING)?($|_)/),
        inside: nodeLike('preproc_ifdef preproc_if preproc_defined'),
      },
      matches: ['#ifdef UNIT_TEST\nint a;\n#endif\n', '#if defined(TESTING)\nint a;\n#endif\n'],
      ignores: ['#ifdef LATEST\nint a;\n#endif\n'],
    },
    {
      rule: nodeLike('string_literal', /^"(CTEST_|MAKE(LEVEL|FLAGS)")/),
      matches: inFunction('getenv("MAKELEVEL");'),
      ignores: inFunction('getenv("HOME");'),
    },
  ],
  readsSurroundings: [
    {
      rule: nodeLike(
        'identifier subscript_expression string_literal',
        /^(getenv$|program_invocation|__progname$|argv\[0\]$|"\/proc\/self)/,
      ),
      matches: inFunction('puts(argv[0]);'),
      ignores: inFunction('puts(argv[1]);'),
    },
  ],
  dropsErrors: [],
  ignoresResult: [],
  passesErrorOn: [],
  suppresses: [
    {
      rule: nodeLike('preproc_call', /^#\s*pragma .*(diagnostic ignored|warning ?\(disable)/),
      matches: ['#pragma GCC diagnostic ignored "-Wall"\n'],
      ignores: ['#pragma once\n'],
    },
  ],
  escapesTypes: [],
  usesChance: [
    {
      rule: nodeLike('identifier type_identifier', /^(rand(om)?|pthread_create|unordered_(map|set))$/),
      matches: inFunction('n = rand();'),
      ignores: inFunction('n = operand();'),
    },
  ],
};

export const proof: ProofRules = {
  canaries,
  signs,
  waits: [
    {
      callee: /^u?sleep$/,
      argument: 0,
      nothing: '0',
      matches: inFunction('usleep(1000);'),
      ignores: inFunction('pthread_join(worker, NULL);'),
    },
    {
      callee: /sleep_for$/,
      argument: 0,
      nothing: 'std::chrono::seconds(0)',
      matches: inFunction('sleep_for(pause);'),
      ignores: inFunction('wait_for(child);'),
    },
  ],
  kinds: {
    binary: ['binary_expression'],
    branch: ['if_statement', 'conditional_expression'],
    loop: ['for_statement', 'while_statement'],
  },
  testFiles: { holdsTests: /\bmain\(|\bTEST\w*\(/ },
};
