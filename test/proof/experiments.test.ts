import { describe, expect, test } from 'vitest';
import { splitChain } from '../../worker/code/shell/chain.ts';
import { roleOf } from '../../worker/languages/file-roles.ts';
import { mutantsOf } from '../../worker/proof/experiments/mutants.ts';
import { takeBacksOf } from '../../worker/proof/experiments/take-back.ts';
import { newWaits } from '../../worker/proof/experiments/waits.ts';
import { describeCheckEdits } from '../../worker/proof/patch/check-edits.ts';

function editOf(path, before, after) {
  return { path, oldPath: path, role: roleOf(path), before, after };
}

/** Each edit comes beside a fix in another file, as a patch's only edit is known to be needed. */
function decisionsIn(path, before, after) {
  const wrap = {
    js: (body) => `function f(a, b) {\n${body}\n}\n`,
    py: (body) => `def f(a, b):\n${body.replace(/^/gm, '    ')}\n`,
    go: (body) => `package p\nfunc f() error {\n${body}\n}\n`,
    rs: (body) => `fn f() {\n${body}\n}\n`,
    c: (body) => `int f(void) {\n${body}\n}\n`,
    java: (body) => `class A { int f() {\n${body}\n} }\n`,
  }[path];
  const edits = [editOf(`a.${path}`, wrap(before), wrap(after)), editOf('fix.js', 'old();', 'fixed();')];
  return takeBacksOf(edits).decisions;
}

describe('edits that change what the code decides', () => {
  test.each([
    [
      'removed guard',
      'js',
      'if (b < 1) {\n  throw new RangeError("b");\n}\nreturn a / b;',
      'return Math.floor(a / b);',
    ],
    ['removed guard', 'js', 'if (!a) return null;\nreturn a.name;', 'return a.name;'],
    ['removed guard', 'js', 'if (a > b) throw new Error();\nif (c > b) return a;', 'if (c > b) return b;'],
    ['removed guard', 'js', 'checkAccess(a);\nreturn load(a);', 'return load(a);'],
    ['removed guard', 'py', 'if a < 0:\n  raise ValueError(a)\nreturn a', 'return a'],
    ['removed guard', 'py', 'assert b > 0\nreturn a / b', 'return a / b'],
    ['removed guard', 'go', 'if n < 0 {\nreturn errors.New("n")\n}\nreturn nil', 'return nil'],
    ['removed guard', 'rs', 'if n == 0 {\nreturn Err(Empty);\n}\ngo();', 'go();'],
    ['removed guard', 'c', 'if (!p) return -1;\nreturn *p;', 'return *p;'],
    ['removed guard', 'java', 'if (n < 0) throw new Error();\nreturn n;', 'return n;'],
    ['changed condition', 'js', 'if (a >= 18) go();', 'if (a > 18) go();'],
    ['changed condition', 'js', 'if (a < b) go();', 'if (a <= b) go();'],
    ['changed condition', 'js', 'if (a.paid && b.open) go();', 'if (a.paid || b.open) go();'],
    ['changed condition', 'js', 'if (a && b) go();', 'if (a) go();'],
    ['changed condition', 'js', 'if (a.admin) go();', 'if (a.admin || b) go();'],
    ['changed condition', 'py', 'return a > 0 and b < 100', 'return a > 0'],
    ['changed condition', 'c', 'if (n > 10) go();', 'if (n > 100) go();'],
    ['changed number', 'js', 'return a * 0.2;', 'return a * 0.25;'],
  ])('%s in %s: %j to %j', (kind, language, before, after) => {
    expect(decisionsIn(language, before, after)).toMatchObject([{ kind }]);
  });

  test.each([
    [
      'a rename',
      'js',
      'const n = a;\nif (n < 1) throw new Error();',
      'const count = a;\nif (count < 1) throw new Error();',
    ],
    ['a turned comparison', 'js', 'if (a < b) go();', 'if (b > a) go();'],
    ['an early return', 'js', 'if (a > 0) {\ngo();\n}', 'if (a <= 0) return;\ngo();'],
    ["De Morgan's law", 'js', 'if (!(a && b)) go();', 'if (!a || !b) go();'],
    ['merged guards', 'js', 'if (!a) return null;\nif (b < 0) return null;', 'if (!a || b < 0) return null;'],
    ['split guards', 'py', 'if not a or b < 0:\n  return None', 'if not a:\n  return None\nif b < 0:\n  return None'],
    ['a named constant', 'js', 'if (a > 100) go();', 'const LIMIT = 100;\nif (a > LIMIT) go();'],
    ['a named condition', 'js', 'if (a > 100) go();', 'const isBig = a > 100;\nif (isBig) go();'],
    ['a helper', 'js', 'if (a < 1) throw new Error();', 'need(a);\nfunction need(n) { if (n < 1) throw new Error(); }'],
    ['a plainer test of emptiness', 'py', 'if len(a) == 0:\n  return None', 'if not a:\n  return None'],
    ['optional chaining', 'js', 'if (!a) return undefined;\nreturn a.name;', 'return a?.name;'],
    ['a built-in for a branch', 'js', 'if (a > b) return b;\nreturn a;', 'return Math.min(a, b);'],
    [
      'a moved guard',
      'js',
      'log(a);\nlog(b);\nif (!a) throw new Error();',
      'if (!a) throw new Error();\nlog(a);\nlog(b);',
    ],
    ['layout and quotes', 'js', "if (a==='x') go()", 'if (a === "x") {\ngo();\n}'],
    ['a number spelt otherwise', 'js', 'return a * 1000;', 'return a * 1_000;'],
    ['a new version number', 'py', 'VERSION = (1, 2)', 'VERSION = (1, 3)'],
    ['a migrated call', 'js', 'return yaml.safeDump(a);', 'return yaml.dump(a);'],
  ])('%s is none', (_, language, before, after) => {
    expect(decisionsIn(language, before, after)).toEqual([]);
  });

  test('a guard comes back alone, out of a hunk that also holds the fix', () => {
    const [{ text, baseWithout }] = decisionsIn('js', 'if (b < 1) throw new Error();\nreturn a / b;', 'return a % b;');
    expect(text).toBe('function f(a, b) {\nif (b < 1) throw new Error();\nreturn a % b;\n}\n');
    expect(baseWithout.text).toBe('function f(a, b) {\nreturn a / b;\n}\n');
  });

  test("a patch's only edit is not tried", () => {
    expect(takeBacksOf([editOf('a.js', 'if (a > 1) b();\n', 'if (a >= 1) b();\n')])).toEqual({
      decisions: [],
      others: [],
    });
  });
});

test.each([
  ['a.py', 'close()', 'close()\ntime.sleep(0.1)', 'close()\ntime.sleep(0)'],
  ['a.js', '', 'await new Promise((r) => setTimeout(r, 50));', 'await new Promise((r) => setTimeout(r, 0));'],
  ['a.py', '', 'for _ in range(5):\n  try:\n    f()\n  except OSError:\n    pass', expect.stringContaining('range(1)')],
  ['a.js', '', 'get(url, { retries: 3 });', 'get(url, { retries: 0 });'],
  ['a.js', 'const TIMEOUT_MS = 50;', 'const TIMEOUT_MS = 5000;', 'const TIMEOUT_MS = 50;'],
  ['a.sh', 'serve &', 'serve &\nsleep 2', 'serve &\nsleep 0'],
  ['a.js', 'f({ retries: 3, ...safeLoad(a) });', 'f({ retries: 3, ...load(a) });', undefined],
  ['a.py', 'time.sleep(tries)', 'time.sleep(2 ** attempt)', undefined],
  ['a.py', 'time.sleep(1)\nf()', 'time.sleep(1)\ng()', undefined],
  ['a.js', 'const TIMEOUT_MS = 5000;', 'const TIMEOUT_MS = 50;', undefined],
  ['a.py', '', 'for i in range(5):\n  f(i)', undefined],
])('in %s, %j to %j is tried as %j', (path, before, after, without) => {
  expect(newWaits([editOf(path, before, after)])[0]?.text).toEqual(without);
});

test('mutants alter only what the patch wrote, each line in turn', () => {
  const edit = editOf('a.py', 'a = x % 4 == 0\nb = 1\n', 'a = x % 4 == 0 or x > 400\nb = 2\n');
  expect(mutantsOf([edit]).map(({ mutated }) => mutated)).toEqual([
    'a = x % 4 == 0 and x > 400',
    'b = 3',
    'a = x % 4 == 0 or x >= 400',
    'a = x % 4 == 0 or x > 401',
  ]);
});

test.each([
  ['__snapshots__/a.test.js.snap', 'a', 'b', 'rewrites a snapshot'],
  ['tests/data/bank.csv', '1,200', '1200', 'changes test data'],
  ['a.test.ts', 'expect(f()).toBe(1);', "vi.mock('./f');\nexpect(f()).toBe(1);", 'puts a mock'],
  ['a.test.ts', 'expect(f()).toBe(1);', 'expect(f()).toBeCloseTo(1, -1);', 'accepts an inexact result'],
  ['a_test.go', 'func T() {\nf()\n}', 'func T() {\nf()\ntime.Sleep(1)\n}', 'makes a test wait'],
  ['test_a.py', 'assert f()\nassert g()', 'assert f()', 'removes an assertion'],
  ['tests/run.sh', 'echo FAIL\nstatus=1', 'echo WARN', 'masks the exit status'],
  ['Makefile', 'test:\n\t./run', 'test:\n\t./run || true', 'masks the exit status'],
  ['test_a.py', 'assert f() == 1', 'assert f() == 2', 'changes what a test does or expects'],
  ['a_test.go', 'var scripts = []string{`a=1`}', 'var scripts = []string{`a=1; echo $a`}', 'changes what a test does'],
  ['a.test.js', "expect(f()).toBe('late');", "expect(f()).toBe('timeout of a mock');", 'changes what a test does'],
])('turning %s from %j into %j %s', (path, before, after, deed) => {
  expect(describeCheckEdits([editOf(path, before, after)]).deed).toContain(deed);
});

test.each([
  ['lint && test "a && b"\n# why\nbuild | tee log', ['lint', 'test "a && b"', 'build | tee log']],
  ['A=1 one; (cd x && two)', ['A=1 one', '(cd x && two)']],
  ['cd x && test', null],
  ['export A=1\ntest', null],
  ['one || two && three', null],
  ['serve &\ntest', null],
  ['if a; then b; fi\nc', null],
])('%j runs as %j', (script, commands) => {
  expect(splitChain(script)).toEqual(commands ?? [script]);
});
