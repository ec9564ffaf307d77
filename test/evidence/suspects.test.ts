import { expect, test } from 'vitest';
import { runCheck } from '../../worker/observe/runners/run-check.ts';
import { evidenceFor, evidenceOf, inWorkspace } from './support.ts';

function suite(cases) {
  const methods = Object.entries(cases).map(
    ([name, check]) => `    def test_${name}(self):\n        assert ${check}\n`,
  );
  return `import unittest\nimport lib\n\n\nclass T(unittest.TestCase):\n${methods.join('\n')}`;
}

test("of a long function, the part that reads like the failing test's name is shown", async () => {
  const steps = Array.from({ length: 150 }, (_, n) => `    total = total + ${n} - ${n}\n`).join('');
  const lib = `def price(total, coupon):\n${steps}    total -= coupon * 2\n${steps}    return total\n`;
  const files = { 'lib.py': lib, 'test_lib.py': suite({ coupons_count_once: 'lib.price(9, 1) == 8' }) };
  expect(await evidenceOf(files, 'python3 -m unittest', { runtime: false })).toContain('152|    total -= coupon * 2');
});

test('start-up code is no suspect, though it alone runs in every failure', async () => {
  const lib = `def load():
    return {}


def up(n):
    return n + 2


def down(n):
    return n - 2


TABLE = load()
`;
  const cases = { a: 'lib.up(1) == 2', b: 'lib.up(1) > 1 and lib.down(1) < 1', c: 'lib.down(1) == 0' };
  const evidence = await evidenceOf({ 'lib.py': lib, 'test_lib.py': suite(cases) }, 'python3 -m unittest');
  expect(evidence).toContain('6|    return n + 2');
  expect(evidence).not.toMatch(/^0\.\d\d lib.py:2\b/m);
});

test("a test that neither runs alone nor throws is not given another test's values", async () => {
  const files = {
    'lib.js': 'exports.half = function half(n) {\n  return n >> 1;\n};\n',
    'all.test.js': `const { half } = require('./lib.js');
if (half(3) !== 1.5) process.exitCode = 1;
half(800);
`,
  };
  await inWorkspace(files, 'node all.test.js', async (workspace) => {
    const run = await runCheck(workspace, { timeoutMs: 60_000 });
    const result = (name, status) => ({ id: name, name, file: 'all.test.js', status });
    const failure = result('odd', 'failed');
    const evidenceAmong = (tests) => evidenceFor(workspace, { ...run, tests }, { failures: [failure] });
    expect(await evidenceAmong([failure])).toContain('half returned 400');
    expect(await evidenceAmong([failure, result('even', 'passed')])).not.toContain('half returned');
  });
});

test("each of a linter's complaints is shown in its place, in a long function and in the tests too", async () => {
  const body = Array.from({ length: 90 }, (_, n) => `    total = total + ${n}\n`).join('');
  const files = { 'lib.py': `def price(total):\n${body}`, 'test_lib.py': 'import os\n' };
  const complaints = [
    'lib.py:3:80: E501 line too long',
    'lib.py:70:80: E501 line too long',
    'test_lib.py:1:1: F401 unused',
  ];
  const evidence = await evidenceOf({ ...files, 'out.txt': `${complaints.join('\n')}\n` }, 'cat out.txt; exit 1');
  for (const line of ['3|    total = total + 1', '70|    total = total + 68', '1|import os'])
    expect(evidence).toContain(line);
});
