import fc from 'fast-check';
import { expect, test } from 'vitest';
import { followLine, splitInlineTests } from '../../worker/proof/patch/edits.ts';
import { withBaseSettings } from '../../worker/proof/patch/manifests.ts';
import { roleOf } from '../../worker/proof/patch/roles.ts';
import { parseSource, rewrite } from '../../worker/proof/syntax/source.ts';
import { spoilersIn } from '../../worker/proof/syntax/spoil.ts';

test.each([
  ['a.js', "\n// é😀\nexpect(f('é')).toEqual({ key: 'ab' });", "\n// é😀\nexpect(f('é')).toEqual({ key: 'qb' });"],
  ['a.js', 'expect(f()).not.toBe(3);', 'throw new Error("agent-fix canary");'],
  ['a.ts', 't.equal(f(), wanted, "why");', 't.equal(f(), "agent-fix canary", "why");'],
  ['a.py', 'assert 15 == f(3)', 'assert 25 == f(3)'],
  ['a.py', 'self.assertIn(a, b)', 'self.fail()'],
  ['a.go', 'func T() { if a != b { t.Fatal() } }', 'func T() { if !(a != b) { t.Fatal() } }'],
  ['a.rs', 'fn t() { assert_eq!(f(1, 2), "CM"); }', 'fn t() { assert_eq!(f(1, 2), "qM"); }'],
  ['a.c', 'void t() { CHECK(!strcmp(f("in"), "out")); }', 'void t() { CHECK(!strcmp(f("in"), "qut")); }'],
  ['A.java', 'class A { void t() { assertEquals(4, f(2)); } }', 'class A { void t() { assertEquals(1, f(2)); } }'],
])('the canary turns %s %j into %j', (path, text, spoiled) => {
  const source = parseSource(path, text);
  expect(
    rewrite(
      source,
      spoilersIn(source).map((spoiler) => spoiler.replacement),
    ),
  ).toBe(spoiled);
});

test.each([
  ['src/checker.js', 'source'],
  ['src/contest.py', 'source'],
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
