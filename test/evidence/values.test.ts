import { expect, test } from 'vitest';
import { writeFullEvidence } from '../../worker/observe/evidence/gather.ts';
import { runCheck } from '../../worker/observe/runners/run-check.ts';
import { evidenceFor, evidenceOf, inWorkspace } from './support.ts';

const PYTHON = {
  'prices.py': `def parse(text):
    try:
        return int(text)
    except ValueError:
        return 0


def total(cells):
    prices = [parse(cell) for cell in cells]
    return sum(prices)
`,
  'test_prices.py': `import unittest
from prices import total


class PriceTest(unittest.TestCase):
    def test_plain(self):
        self.assertEqual(total(["1", "2"]), 3)

    def test_thousands(self):
        got = total(["5", "1" + ",200"])
        self.assertEqual(got, 1205)
`,
};

test('Python: the test, the swallowed error, the values returned and the line that only the failure runs', async () => {
  const evidence = await evidenceOf(PYTHON, 'python3 -m unittest');
  expect(evidence).toContain('AssertionError: 5 != 1205');
  expect(evidence).toContain('10|        got = total(');
  expect(evidence).toContain('test_prices.py:11 in test_thousands: got=5');
  expect(evidence).toMatch(/Raised earlier: ValueError.*\n {2}prices.py:3 in parse: text='1,200'/);
  expect(evidence).toMatch(/total returned 5 with .*prices=\[5, 0\]/);
  expect(evidence).toContain('5|        return 0');
  expect(evidence).toMatch(/Hypothesis.*\n1\.00 prices.py:4,5$/);
  expect(evidence).not.toContain('unittest/case.py');
});

test('a plain script that sets its own PYTHONPATH, and recurses without end', async () => {
  const files = {
    'lib/tree.py': 'def depth(tree, node):\n    return 1 + depth(tree, tree[node])\n',
    'main.py': 'from tree import depth\ndepth({"a": "b", "b": "a"}, "a")\n',
  };
  const evidence = await evidenceOf(files, 'PYTHONPATH=lib python3 main.py');
  expect(evidence).toMatch(/lib\/tree.py:\d in depth: tree=\{'a': 'b', 'b': 'a'\}/);
});

test('TypeScript: lines and values are those of the source, through its source map', async () => {
  const source = `interface Line {
  cents: number;
}

export function total(lines: Line[], coupon?: string): number {
  let sum = lines.reduce((all, line) => all + line.cents, 0);
  if (coupon) {
    sum -= coupon.length;
  }
  return sum;
}
`;
  const compiled = `exports.total = function total(lines, coupon) {
  let sum = lines.reduce((all, line) => all + line.cents, 0);
  if (coupon) {
    sum -= coupon.length;
  }
  return sum;
};
${'//#'} sourceMappingURL=cart.js.map
`;
  // Each line of the output comes from the source's line four further down.
  const map = { version: 3, sources: ['../src/cart.ts'], names: [], mappings: `AAIA${';AACA'.repeat(6)}` };
  const files = {
    'src/cart.ts': source,
    'dist/cart.js': compiled,
    'dist/cart.js.map': JSON.stringify(map),
    'test/cart.test.js': `const assert = require('node:assert');
const { test } = require('node:test');
const { total } = require('../dist/cart.js');
test('plain', () => assert.equal(total([{ cents: 70 }]), 70));
test('coupon', () => assert.equal(total([{ cents: 70 }], '10'), 60));
`,
  };
  const evidence = await evidenceOf(files, 'node --test test/');
  expect(evidence).toContain("src/cart.ts:10 total returned 68 with lines=[ { cents: 70 } ], coupon='10', sum=68");
  expect(evidence).toContain('1.00 src/cart.ts:8');
  expect(evidence).toContain('8|    sum -= coupon.length;');
});

test('values are read in a context of its own, as jest makes, and the processes of a test share a timeline', async () => {
  const files = {
    'echo.js': 'console.log("hello from", process.argv[2]);\n',
    'rule.js': '(function check(order) {\n  throw new Error("bad order");\n})\n',
    'main.js': `const { execFileSync } = require('node:child_process');
const vm = require('node:vm');
for (const name of ['left', 'right']) execFileSync('node', ['echo.js', name]);
const filename = require.resolve('./rule.js');
vm.runInContext(require('node:fs').readFileSync(filename, 'utf8'), vm.createContext({}), { filename })({ id: 42 });
`,
  };
  const evidence = await evidenceOf(files, 'node main.js');
  expect(evidence).toContain('rule.js:2 in check: order={ id: 42 }');
  expect(evidence).toMatch(/echo.js\[\d+\]\| hello from left\necho.js\[\d+\]\| hello from right/);
});

test('a crash behind make, built without symbols, gives locals and the sanitizer report', async () => {
  const files = {
    Makefile: 'test: app\n\t./app\napp: app.c\n\t$(CC) -o app app.c\n',
    '.gitignore': 'app\n',
    'app.c': `#include <stdlib.h>
static int cell(int *cells, int index) {
  return cells[index];
}
int main(void) {
  int *cells = calloc(4, sizeof *cells);
  int past = cell(cells, 4);
  return past + cell(NULL, 6 * 7);
}
`,
  };
  const evidence = await evidenceOf(files, 'make test');
  expect(evidence).toMatch(/SIGSEGV\n {2}app.c:3 in cell: cells=0x0, index=42/);
  expect(evidence).toContain('AddressSanitizer: heap-buffer-overflow');
});

test('a build with the sanitizer gives locals too, where the command has options of its own for it', async () => {
  const files = {
    'app.c': `#include <stdlib.h>
int main(void) {
  int index = 4, *cells = calloc(index, sizeof *cells);
  return cells[index];
}
`,
  };
  const command = 'cc -g -fsanitize=address -o /tmp/app app.c && ASAN_OPTIONS=symbolize=1 /tmp/app >/tmp/log 2>&1';
  expect(await evidenceOf(files, command)).toMatch(/SIGABRT\n {2}app.c:4 in main: index=4/);
});

test('a flood is cut, the cut is marked, and the whole is in the file that it names', async () => {
  const files = { 'main.js': 'throw new Error(Array.from({ length: 40 }, (_, n) => `${n}x`.repeat(99)).join("\\n"));' };
  await inWorkspace(files, 'node main.js', async (workspace) => {
    let full = '';
    const run = await runCheck(workspace, { timeoutMs: 60_000 });
    const evidence = await evidenceFor(workspace, run, { runtime: false, keepFull: (text) => (full = text) });
    expect(evidence).toMatch(/\[… \d+ \w+ cut …\]/);
    await writeFullEvidence(workspace.sandbox, full);
    const file = /The uncut text is in (\S+)\]/.exec(evidence)?.[1];
    expect(String(await workspace.sandbox.readFile(file))).toContain('20x'.repeat(99));
  });
});

test('when the project cannot be run again, what could be read is still given', async () => {
  await inWorkspace(PYTHON, 'python3 -m unittest', async (workspace) => {
    const run = await runCheck(workspace, { timeoutMs: 60_000 });
    const evidence = await evidenceFor({ ...workspace, runStep: () => Promise.reject(new Error('gone')) }, run);
    expect(evidence).toContain('[not gathered: Error: gone]');
    expect(evidence).toContain('AssertionError: 5 != 1205');
    expect(evidence).toContain('8|def total(cells):');
  });
});

test('Rust: the locals at a panic, and in a function that had already returned', async () => {
  const files = {
    'Cargo.toml': '[package]\nname = "mean"\nversion = "0.1.0"\nedition = "2021"\n',
    '.gitignore': 'target\nCargo.lock\n',
    'src/lib.rs': `pub fn mean(values: &[u32]) -> u32 {
    let sum: u32 = values.iter().sum();
    sum / 2
}

#[test]
fn of_three() {
    let values = vec![3, 6, 9];
    assert_eq!(mean(&values), 6);
}
`,
  };
  const evidence = await evidenceOf(files, 'cargo test --lib');
  expect(evidence).toMatch(/src\/lib.rs:9 in mean::of_three: .*\{3, 6, 9\}/);
  expect(evidence).toMatch(/src\/lib.rs:3 mean::mean reached with .*sum=18/);
});

test('a test that fails only after another is watched among the others', async () => {
  const files = {
    'tags.py': 'def tag(name, tags=[]):\n    tags.append(name)\n    return tags\n',
    'test_tags.py': `import unittest
from tags import tag
class TagTest(unittest.TestCase):
    def test_a(self):
        tag("first")
    def test_b(self):
        self.assertEqual(len(tag("second")), 1)
`,
  };
  const evidence = await evidenceOf(files, 'python3 -m unittest');
  expect(evidence).toContain('[it passes when run without the other tests]');
  expect(evidence).toContain("tag returned ['first', 'second']");
});
