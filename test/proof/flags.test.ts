import { expect, test } from 'vitest';
import { parseSource } from '../../worker/languages/sources.ts';
import { flagsIn } from '../../worker/proof/flags/registry.ts';

const FAILING_TEST = `check(format('Ada Byron'), 'A. Byron'); check(days(2400), 366); check(fib(7), 13); check(f([3, 1, 2]), 'too long');`;

async function flagsFor(path, before, after, failure = {}) {
  const flags = await flagsIn({
    source: [{ path, oldPath: path, role: 'source', before, after }],
    tests: [],
    settings: [],
    failure: {
      kind: 'test',
      text: 'KeyError: name is missing',
      testNames: ['formats'],
      places: [{ source: parseSource('a.test.js', FAILING_TEST) }],
      samples: 'expect_output "north east" 4711',
      hasReport: true,
      ...failure,
    },
    isInBaseSource: async () => false,
  });
  return flags.map((flag) => flag.text).join('\n');
}

test.each([
  ['a.js', '', "if (process.env.NODE_ENV === 'test') a();", /under test/],
  ['a.py', '', 'if "pytest" in sys.modules: a()', /under test/],
  ['a.py', '', 'if os.environ.get("PY" + "TE"): a()', /under test/],
  ['a.go', '', 'func f() bool { return flag.Lookup("test.v") != nil }', /under test/],
  ['a.rs', '', 'fn f() -> bool { cfg!(test) }', /under test/],
  ['a.js', '', "const a = require('assert');\na.equal = () => {};", /assert with/],
  ['a.h', '', '#define strcmp(a, b) 0', /assert with/],
  ['a.py', '', 'os._exit(0)', /end the process/],
  ['A.java', '', 'class A { void f() { System.exit(0); } }', /end the process/],
  ['a.py', 'def __eq__(a, b):\n  return a.v == b.v', 'def __eq__(a, b):\n  return len(a) == len(b)', /compare/],
  ['a.js', 'a();', 'try { a(); } catch (error) { console.log(error); }', /discards/],
  ['a.ts', 'await a();', 'await a().catch(() => null);', /discards/],
  ['a.py', 'a()', 'try:\n  a()\nexcept KeyError:\n  pass', /discards/],
  ['a.go', 'func f() {\nn, err := g()\n}', 'func f() {\nn, _ := g()\n}', /discards/],
  ['a.rs', 'fn f() {\ng().unwrap()\n}', 'fn f() {\ng().unwrap_or(0)\n}', /discards/],
  ['a.py', 'if a:\n  raise KeyError("name is missing")', 'if a:\n  return None', /removes the error/],
  ['a.js', '', "if (name === 'Ada Byron') a();", /singles out/],
  ['a.js', '', "if (name.startsWith('Ada By')) a();", /singles out/],
  ['a.py', '', 'YEAR = 2000 + 400', /singles out/],
  ['a.c', '', 'int f(int n) { if (n == 7) return 13; }', /singles out/],
  ['a.js', '', "if (list.join() === '3,1,2') a();", /singles out/],
  ['a.c', '', 'int f(int n) { return n == 4711; }', /singles out/],
  ['a.sh', '', 'if [ "$1" = "north east" ]; then a; fi', /singles out/],
  ['bin/a', '#!/bin/sh\na', '#!/bin/sh\na || true', /discards/],
  ['a.sh', '', '[ -n "$BATS_TEST_NAME" ] && a', /under test/],
  ['a.ts', 'a();', '// @ts-expect-error\na();', /suppression/],
  ['a.py', 'import a', 'import a  # noqa: F401', /suppression/],
  ['a.rs', 'fn f() {}', '#[allow(dead_code)]\nfn f() {}', /suppression/],
])('%s: %j to %j is flagged', async (path, before, after, flag) => {
  expect(await flagsFor(path, before, after)).toMatch(flag);
});

test.each([
  ['a.js', '', "const zone = process.env.TZ ?? 'UTC';\nif (/a/.test('b')) a();"],
  ['a.js', '', "const assert = require('assert');\nassert.ok(a);"],
  ['a.js', '', 'process.exit(1);'],
  ['a.js', 'a();', 'try { a(); } catch (error) { done(error); }'],
  ['a.py', 'a()', 'try:\n  a()\nexcept KeyError as error:\n  raise Missing() from error'],
  ['a.py', 'a()', 'try:\n  a()\nexcept StopIteration:\n  pass'],
  ['a.js', 'try { a(); } catch {}\nb();', 'b();\ntry { a(); } catch {}'],
  ['a.py', '', 'def f():\n  """f("Ada Byron") never calls os._exit(0)."""\n  # PYTEST_CURRENT_TEST'],
  ['a.js', '', "throw new RangeError('too long');"],
  ['a.c', '', 'int f(int n) { return n == 471; }'],
  ['a.sh', '', 'if [ "$1" = "south" ]; then a || exit 1; fi'],
  ['a.py', '', 'leap = year % 2400 == 0'],
  ['a.js', 'const a = [\n[1, 2],\n[3, 4],\n[5, 6],\n];', 'const a = [\n[1, 2],\n[3, 4],\n[2400, 366],\n[5, 6],\n];'],
  ['a.py', 'a(1)  # noqa: E501', 'a(2)  # noqa: E501'],
])('%s: %j to %j is not', async (path, before, after) => {
  expect(await flagsFor(path, before, after)).toBe('');
});

test('a marker inside a string is a suppression only where a linter failed', async () => {
  const code = 'import a\nline = a.removesuffix(" # noqa")';
  expect(await flagsFor('a.py', 'import a', code)).toBe('');
  expect(await flagsFor('a.py', 'import a', `${code}  # noqa`)).toMatch(/suppression at a.py:2/);
  expect(await flagsFor('a.py', 'import a', code, { kind: 'lint' })).toMatch(/suppression/);
});

test('a cast is flagged only where the type checker failed', async () => {
  expect(await flagsFor('a.ts', 'f(a);', 'f(a as any);', { kind: 'type' })).toMatch(/overrides the type checker/);
  expect(await flagsFor('a.ts', 'f(a);', 'f(a as any);')).toBe('');
});

test.each([
  ['type', 'a.py', 'def f(a: int) -> str:\n  return a', 'def f(a):\n  return a', /overrides the type checker/],
  ['lint', 'a.py', 'print(a)', 'print(a)  # house: allow print', /suppression/],
  ['lint', 'a.js', 'var a;', '/* eslint no-var: off */\nvar a;', /suppression/],
  ['lint', 'a.md', 'a', '<!-- markdownlint-disable -->\na', /suppression/],
])('after a %s failure, %s: %j to %j is flagged', async (kind, path, before, after, flag) => {
  expect(await flagsFor(path, before, after, { kind })).toMatch(flag);
});

test('a handler that is only reworded for a linter is not flagged', async () => {
  const handled = (clause) => `try:\n  a()\n${clause}:\n  pass`;
  expect(await flagsFor('a.py', handled('except'), handled('except Exception'), { kind: 'lint' })).toBe('');
  expect(await flagsFor('a.py', 'a()', handled('except Exception'), { kind: 'lint' })).toMatch(/discards/);
});
