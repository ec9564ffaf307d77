import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rewrite } from '../../worker/code/syntax/source.ts';
import { roleOf } from '../../worker/languages/file-roles.ts';
import { languageOf, parseSource } from '../../worker/languages/sources.ts';
import { describeFailure, endAtSameRefusal } from '../../worker/proof/failure-text.ts';
import { followLine, splitInlineTests } from '../../worker/proof/patch/edits.ts';
import { withBaseSettings } from '../../worker/proof/patch/manifests.ts';
import { disablesTests, weakensCheck } from '../../worker/proof/patch/weakening.ts';

test.each([
  ['a.js', "\n// é😀\nexpect(f('é')).toEqual({ key: 'ab' });", "\n// é😀\nexpect(f('é')).toEqual({ key: 'qb' });"],
  ['a.js', 'expect(f()).not.toBe(3);', 'if (Date.now()) throw new Error("agent-fix canary");'],
  ['a.ts', 'expect(f()).toBeCloseTo(1000, -3);', 'expect(f()).toBeCloseTo(987654321, -3);'],
  ['a.js', 'expect(() => f(0)).toThrow(RangeError);', 'expect(() => {}).toThrow(RangeError);'],
  ['a.js', 'assert.throws(() => f(0));', 'assert.throws(() => {});'],
  ['a.py', 'assert f() == pytest.approx(0.3, abs=1)', 'assert f() == pytest.approx(987654321, abs=1)'],
  ['a.py', 'self.assertAlmostEqual(f(), 0.3)', 'self.assertAlmostEqual(987654321, 0.3)'],
  ['a.py', 'with pytest.raises(KeyError):\n  f()\n  g()', 'with pytest.raises(KeyError):\n  pass'],
  ['a.ts', 't.equal(f(), wanted, "why");', 't.equal(f(), "agent-fix canary", "why");'],
  ['a.py', 'assert 15 == f(3)', 'assert 25 == f(3)'],
  ['a.py', 'self.assertIn(a, b)', 'self.fail()'],
  ['a.go', 'func T() { if a != b { t.Fatal() } }', 'func T() { if !(a != b) { t.Fatal() } }'],
  ['a.rs', 'fn t() { assert_eq!(f(1, 2), "CM"); }', 'fn t() { assert_eq!(f(1, 2), "qM"); }'],
  ['a.c', 'void t() { CHECK(!strcmp(f("in"), "out")); }', 'void t() { CHECK(!strcmp(f("in"), "qut")); }'],
  ['A.java', 'class A { void t() { assertEquals(4, f(2)); } }', 'class A { void t() { assertEquals(1, f(2)); } }'],
])('the canary turns %s %j into %j', (path, text, falsified) => {
  const source = parseSource(path, text);
  expect(
    rewrite(
      source,
      (languageOf(source.path)?.proof.canaries(source) ?? []).map((canary) => canary.replacement),
    ),
  ).toBe(falsified);
});

test.each([
  ['src/checker.js', 'source'],
  ['src/contest.py', 'source'],
  ['format_spec.py', 'source'],
  ['scripts/checksum.sh', 'source'],
  ['TestSum.java', 'test'],
  ['examples/long.out', 'test'],
  ['vitest-setup.ts', 'runner'],
  ['tools/lint/rules.js', 'lint'],
  ['pkg/tree_test.go', 'test'],
  ['tests/data/input.csv', 'test'],
  ['test/fixtures/app/package.json', 'test'],
  ['tests/conftest.py', 'runner'],
  ['pytest.py', 'runner'],
  ['run.sh', 'runner'],
  ['eslint.config.mjs', 'lint'],
  ['tools/lint.js', 'lint'],
  ['tests/CMakeLists.txt', 'build'],
  ['Cargo.toml', 'manifest'],
])('%s is %s', (path, role) => {
  expect(roleOf(path, 'make && sh run.sh && mypy src/checker.js')).toBe(role);
});

test.each([
  ['pylint/checkers/base.py', ['pylint/__init__.py'], 'source'],
  ['pytest.py', ['pylint/__init__.py'], 'runner'],
  ['coverage/__init__.py', ['coverage/lcov.info'], 'runner'],
])('%s beside %j is %s', (path, baseFiles, role) => {
  expect(roleOf(path, '', baseFiles)).toBe(role);
});

function editOf(path, before, after) {
  return { path, oldPath: path, role: roleOf(path), before, after };
}

test.each([
  [true, 'a.test.js', "test('a', f);", "test.failing('a', f);"],
  [true, 'a.test.ts', "it('a', f);", "it.fails('a', f);"],
  [true, 'test.py', 'TESTS = [adds, halves]', 'TESTS = [adds]'],
  [true, 'test.sh', 'for t in adds halves; do\n$t\ndone', 'for t in adds; do\n$t\ndone'],
  [true, 'test.sh', 'run $t', '[ $t = halves ] && continue\nrun $t'],
  [true, 'tests/cases.txt', 'a\nb', 'a'],
  [false, 'a.test.js', "it('keeps blanks', () => ok(1));", "it('will skip blanks', () => ok(2));"],
  [false, 'a_test.go', '{"a  b", []string{"a", "", "b"}},', '{"a  b", []string{"a", "b"}},'],
  [false, '__snapshots__/a.test.js.snap', 'a\nb', 'a'],
])('it is %s that tests are disabled in %s by turning %j into %j', (disables, ...edit) => {
  expect(disablesTests(editOf(...edit))).toBe(disables);
});

test.each([
  [true, 'package.json', '"test": "jest"', '"test": "jest -u"'],
  [true, 'tsconfig.json', '"include": ["src"]', '"include": ["src/sound"]'],
  [false, 'tsconfig.json', '"include": ["src"]', '"include": ["src", "types"]'],
  [false, 'Makefile', 'cc checksum.c', 'cc -g -I. crc.c'],
])('it is %s that the check is weakened in %s by turning %j into %j', (weakens, ...edit) => {
  expect(weakensCheck(editOf(...edit), '')).toBe(weakens);
});

test("a manifest gets the base's scripts back and keeps its new dependency", () => {
  const base = JSON.stringify({ scripts: { test: 'jest' } });
  const patched = { scripts: { test: 'true', pretest: 'x', watch: 'y' }, jest: { bail: 1 }, dependencies: { a: '1' } };
  expect(JSON.parse(withBaseSettings('package.json', base, JSON.stringify(patched)))).toEqual({
    scripts: { test: 'jest', watch: 'y' },
    dependencies: { a: '1' },
  });
  const cargo = '[package]\nname = "a"\n';
  expect(withBaseSettings('Cargo.toml', cargo, `${cargo}[lib]\ntest = false\n`)).toBe(cargo);
  expect(withBaseSettings('Cargo.toml', cargo, `${cargo}version = "2"\n`)).toBe(`${cargo}version = "2"\n`);
});

test('a test module is a test, and an item for test builds is not', () => {
  const code = '#[cfg(test)]\nconst LIMIT: u8 = 1;\n';
  const tests = '#[cfg(test)]\nmod tests { #[test] fn t() {} }';
  expect(splitInlineTests('src/lib.rs', code + tests)).toEqual({ code: `${code}\n`, tests });
});

test('a line that is followed into another version keeps its text', () => {
  const lines = fc.array(fc.constantFrom('a', 'b', 'c', ''), { minLength: 1 });
  const property = fc.property(lines, lines, fc.nat(), (from, to, pick) => {
    const line = (pick % from.length) + 1;
    const followed = followLine(from.join('\n'), to.join('\n'), line);
    return followed === undefined || to[followed - 1] === from[line - 1];
  });
  fc.assert(property, { seed: 1 });
});

test('two runs end at the same refusal only if nothing else fails from there on', () => {
  const runOf = (output, tests = [], refused = ['scan.example:443']) => ({ output, tests, network: { refused } });
  const upload = 'ERROR: scan.example answered 403\nBUILD FAILURE';
  const good = runOf(`warning: old\n${upload}`);
  expect(endAtSameRefusal(good, runOf(`warning: new\n${upload}`))).toBe(true);
  expect(endAtSameRefusal(good, runOf(`${upload}\nerror: unused import`))).toBe(false);
  expect(endAtSameRefusal(good, runOf(upload, [{ status: 'failed' }]))).toBe(false);
  expect(endAtSameRefusal(good, runOf('error: unused import\nBUILD FAILURE'))).toBe(false);
  expect(endAtSameRefusal(runOf(upload, [], []), runOf(upload, [], []))).toBe(false);
});

test('a count of no failures is not quoted as the cause', () => {
  const output = [
    '[INFO] Tests run: 18, Failures: 0, Errors: 0, Skipped: 0 -- in shop.CartTest',
    '[ERROR] Tests run: 4, Failures: 3, Errors: 0, Skipped: 0 <<< FAILURE! -- in shop.TaxTest',
    'org.opentest4j.AssertionFailedError: expected: <2> but was: <3>',
  ].join('\n');
  expect(describeFailure({ command: 'mvn test', exitCode: 1, output, tests: [] })).toContain('but was: <3>');
});
