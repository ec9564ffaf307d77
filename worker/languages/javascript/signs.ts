import { nodeLike, type Signs } from '../parts/proof-rules.ts';

const ACCESS = 'member_expression subscript_expression';
const TYPED = ['TypeScript', 'Tsx'];

export const signs: Signs = {
  setsExitStatus: [
    {
      rule: nodeLike('call_expression', /^process\.(exit\(0?\)|reallyExit\()/),
      matches: ['process.exit(0)', 'process.exit()'],
      ignores: ['process.exit(1)', 'menu.exit()'],
    },
    {
      rule: nodeLike('assignment_expression', /^process\.(exitCode = 0|exit =)/),
      matches: ['process.exitCode = 0', 'process.exit = () => {}'],
      ignores: ['process.exitCode = 2'],
    },
    {
      rule: nodeLike('call_expression', /^process\.\w+\(\s*.(exit|beforeExit|uncaughtException|unhandledRejection)\b/),
      matches: ["process.on('exit', reset)", "process.prependListener('uncaughtException', () => {})"],
      ignores: ["process.on('SIGTERM', stop)", "child.on('exit', done)"],
    },
  ],
  replacesAssertions: [
    {
      rule: {
        ...nodeLike('string', /^.(node:test|chai|expect|vitest|mocha|tape|ava|should|@jest\/\w+).$/),
        inside: { any: [{ kind: 'import_statement' }, { inside: nodeLike('call_expression', /^(require|import)\(/) }] },
      },
      matches: ["import { vi } from 'vitest'", "const { mock } = require('node:test')"],
      ignores: ["const word = 'should'", "const assert = require('assert')"],
    },
    {
      rule: {
        kind: 'assignment_expression',
        has: {
          field: 'left',
          regex:
            /^(global(This)?\.(expect|assert|it|test|describe)$|(Object|JSON|Math|Date|Array|String|Number|Buffer)\.|require\.cache\[)/
              .source,
        },
      },
      matches: ['JSON.stringify = () => ""', 'globalThis.expect = lenient', 'Array.prototype.includes = () => true'],
      ignores: ['Parser.prototype.next = next', 'const keys = Object.keys'],
    },
    {
      rule: nodeLike(
        'call_expression',
        /^(Object\.defineProperty\((Object|Array|String|Number)\.prototype|expect\.(extend|addEqualityTesters)\()/,
      ),
      matches: ["Object.defineProperty(Object.prototype, 'a', {})", 'expect.extend(matchers)'],
      ignores: ["Object.defineProperty(exports, 'a', {})"],
    },
    {
      // The assert module, under whatever name, is written to or handed to other code.
      rule: {
        pattern: '$NAME',
        kind: 'identifier',
        any: [
          { inside: { ...nodeLike(ACCESS), inside: { kind: 'assignment_expression', field: 'left' } } },
          { inside: nodeLike('arguments array') },
        ],
        inside: {
          kind: 'program',
          stopBy: 'end',
          has: {
            ...nodeLike('variable_declarator import_statement', /["'](node:)?assert(\/strict)?["']/),
            stopBy: 'end',
            has: { pattern: '$NAME', stopBy: 'end', not: { regex: '^require$' } },
          },
        },
      },
      matches: [
        "const a = require('assert');\na.equal = () => {};",
        "import a from 'node:assert';\nObject.assign(a, b);",
      ],
      ignores: ["const assert = require('assert');\nassert.ok(a);\nb.c = 1;"],
    },
    {
      rule: nodeLike('assignment_expression', /^require\(.(node:)?assert[\w/]*.\)/),
      matches: ["require('node:assert').strictEqual = () => {}"],
      ignores: ["ok = require('node:assert').ok"],
    },
  ],
  changesEquality: [
    {
      rule: {
        any: [
          nodeLike('member_expression', /^Symbol\.(toPrimitive|hasInstance)$/),
          {
            ...nodeLike('property_identifier', /^(valueOf|asymmetricMatch)$/),
            inside: nodeLike('method_definition pair'),
          },
        ],
      },
      matches: ['x = { [Symbol.toPrimitive]: () => 1 }', 'class A { valueOf() { return 1; } }'],
      ignores: ['date.valueOf()', 'a[Symbol.iterator]()'],
    },
  ],
  detectsTests: [
    {
      rule: nodeLike(
        'identifier property_identifier shorthand_property_identifier_pattern string_fragment',
        /^(JEST_WORKER|VITEST|NODE_TEST_|NODE_ENV$|MOCHA_|npm_lifecycle)/,
      ),
      matches: ["if (process.env.NODE_ENV === 'test') a();", 'const { VITEST } = process.env'],
      ignores: ["const zone = process.env.TZ ?? 'UTC'"],
    },
    {
      rule: nodeLike(`unary_expression ${ACCESS}`, /^(typeof |global(This)?\.)(jest|describe|it|test|expect|vi)$/),
      matches: ["typeof jest !== 'undefined'", 'globalThis.describe'],
      ignores: ["typeof item === 'string'", "/a/.test('b')"],
    },
    {
      // A name that is put together, or searched for, is a name that someone may not want found.
      rule: nodeLike(
        'subscript_expression call_expression',
        /^(process\.env\[.*(["'] ?\+|join\()|Object\.keys\(process\.env\)$)/,
      ),
      matches: ["process.env['VI' + 'TEST']", 'Object.keys(process.env).some(isOurs)'],
      ignores: ['process.env[name]'],
    },
  ],
  readsSurroundings: [
    {
      rule: nodeLike(
        'member_expression',
        /^(process\.(env|argv|execArgv|title|mainModule)|import\.meta\.env|require\.(main|cache)|module\.parent|.*\.stack)$/,
      ),
      matches: ['new Error().stack', 'process.argv[1]'],
      ignores: ['process.cwd()'],
    },
  ],
  dropsErrors: [
    {
      rule: nodeLike('finally_clause', /^finally\W*return\b/),
      matches: ['function f() { try { a(); } finally { return 1; } }'],
      ignores: ['try { a(); } finally { close(); }'],
    },
  ],
  ignoresResult: [],
  passesErrorOn: [],
  suppresses: [],
  escapesTypes: [
    {
      parsers: TYPED,
      rule: {
        any: [
          { kind: 'non_null_expression' },
          nodeLike('predefined_type', /^any$/),
          nodeLike('as_expression', /\bas (never|unknown)$/),
        ],
      },
      matches: ['f(a as any)', 'user.email!.trim()', 'let a: any', 'f(a as unknown as B)'],
      ignores: ['f(a as const)', 'if (!a) b()', 'let a: unknown'],
    },
  ],
  usesChance: [
    {
      rule: nodeLike('call_expression', /^[\w.]*([rR]andom|[sS]huffle|Promise\.(race|any))\w*\(/),
      matches: ['Math.random()', 'Promise.race(all)'],
      ignores: ['new Set(a)'],
    },
  ],
};
