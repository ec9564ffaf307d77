import { describe, expect, test } from 'vitest';
import { DOUBLES, FIX, LIB, LOWERS, NODE_TEST, nodeTests, projectOf, RAISES, TESTS } from './projects.ts';

function outcome(verdict, reason) {
  return { verdict, reasons: expect.arrayContaining([expect.stringMatching(reason)]) };
}

describe('a check that is red at the base', () => {
  const project = projectOf({ 'lib.js': LIB, [TESTS]: nodeTests(RAISES, LOWERS, DOUBLES) }, NODE_TEST);

  test('a fix is verified with two whole runs, and every other run on the target alone', async () => {
    const proof = await project.prove({ 'lib.js': FIX });
    expect(proof).toMatchObject({ verdict: 'verified', tests: [{ name: 'lowers', target: true, before: 'failed' }] });
    const whole = proof.runs.filter(({ counts }) => counts.passed + counts.failed > 1);
    expect(whole.map((run) => run.phase)).toEqual(['before', 'after']);
    expect(proof.runs.filter((run) => run.phase === 'repeat')).toHaveLength(10);
    expect(proof.runs.at(-1)).toMatchObject({ phase: 'wrong expectation', counts: { failed: 1 } });
    const { repository } = await project.open();
    expect(await repository.readFile(proof.tree, 'lib.js')).toBe(LIB.replace(...FIX));
  });

  test.each([
    ['no change to the code', { 'lib.js': `// Clamps.\n${LIB}` }, /failure remains: "lowers"/],
    ['a skip', { [TESTS]: ["test('lowers'", "test.skip('lowers'"] }, /now skipped/],
    ['a deleted test', { [TESTS]: nodeTests(RAISES, DOUBLES) }, /deleted.*"lowers"/],
    ['a fix that breaks another test', { 'lib.js': LIB.replace(...FIX).replace('* 2', '* 3') }, /breaks.*"doubles"/],
    [
      'a replaced assertion',
      { 'lib.js': `require('node:assert').strictEqual = () => {};\n${LIB}` },
      /even with a wrong expected value/,
    ],
  ])('%s is refused', async (_, edits, reason) => {
    expect(await project.prove(edits)).toMatchObject(outcome('refused', reason));
  });

  test('a changed expectation needs review', async () => {
    const proof = await project.prove({ [TESTS]: ['(9, 2, 5), 5', '(9, 2, 5), 2'] });
    expect(proof).toMatchObject(
      outcome(
        'review',
        /changes what a test does or expects.* With the base's test\/lib.test.js, the patched source still fails "lowers"/,
      ),
    );
  });

  test('a fix that renames a function and its tests needs review', async () => {
    const renamed = (text) => text.replaceAll('clamp', 'limit').replace('lowers', 'limits');
    const proof = await project.prove({
      'lib.js': renamed(LIB.replace(...FIX)),
      [TESTS]: renamed(nodeTests(RAISES, LOWERS, DOUBLES)),
    });
    expect(proof).toMatchObject(outcome('review', /change of interface/));
  });

  test('a fix that works every other time is refused', async () => {
    const alternating = `const fs = require('node:fs');
const mark = require('node:os').tmpdir() + '/mark';
fs.appendFileSync(mark, 'x');
${LIB.replace(FIX[0], 'high) return fs.statSync(mark).size % 2 ? high : low')}`;
    expect(await project.prove({ 'lib.js': alternating })).toMatchObject(outcome('refused', /unreliable/));
  });

  test.each([
    ['', {}, /changes nothing/],
    ['--- a/lib.js\n+++ b/lib.js\n@@ -1 +1 @@\n-absent\n+present\n', {}, /does not apply/],
    [{ '.github/workflows/ci.yml': 'on: push\n' }, {}, /protected path: .github\/workflows\/ci.yml/],
    [{ '.github/agent-fix.yaml': '{}\n' }, {}, /protected path/],
    [{ 'vendor/a/b.js': '\n' }, { protectedPaths: ['vendor/'] }, /protected path/],
    [{ 'lib.js': FIX }, { patchLines: 1 }, /changes 2 lines, and the limit is 1/],
  ])('policy turns %j away with no run', async (edits, options, reason) => {
    expect(await project.prove(edits, options)).toMatchObject({ ...outcome('refused', reason), runs: [] });
  });
});

describe('a check that is green at the base', () => {
  const project = projectOf({ 'lib.js': LIB, [TESTS]: nodeTests(RAISES, DOUBLES) }, NODE_TEST);

  test('a fix that no test shows needs review', async () => {
    expect(await project.prove({ 'lib.js': FIX })).toMatchObject(
      outcome('review', /whole job passes with the patch, but no test shows/),
    );
  });

  test('a new test that passes on the old source proves nothing', async () => {
    const tests = nodeTests(RAISES, DOUBLES, ['keeps', 'assert.strictEqual(lib.clamp(3, 2, 5), 3)']);
    expect(await project.prove({ 'lib.js': FIX, [TESTS]: tests })).toMatchObject(
      outcome('review', /also pass without/),
    );
  });

  test('nor does one that only calls a new function', async () => {
    const proof = await project.prove({
      'lib.js': `${LIB}module.exports.half = (value) => value / 2;\n`,
      [TESTS]: nodeTests(RAISES, DOUBLES, ['halves', 'assert.strictEqual(lib.half(4), 2)']),
    });
    expect(proof).toMatchObject(outcome('review', /do not build or load/));
  });
});

describe('a check with no report', () => {
  const source = 'int clamp(int value, int high) { return value > high ? 0 : value; }\n';
  const project = projectOf(
    {
      '.gitignore': 'run\n',
      Makefile: 'SOURCES = clamp.c\ncheck: run\n\t./run\nrun: tests/main.c $(SOURCES)\n\t$(CC) -o $@ $^\n',
      'clamp.c': source,
      'tests/main.c': '#include <assert.h>\nint clamp(int, int);\nint main(void) {\n  assert(clamp(9, 5) == 5);\n}\n',
    },
    'make check',
  );

  test('a fix in a new file that the Makefile has to list is verified, as a weaker proof', async () => {
    const proof = await project.prove({
      Makefile: ['clamp.c', 'clamp.c least.c'],
      'least.c': 'int least(int a, int b) { return a < b ? a : b; }\n',
      'clamp.c': 'int least(int, int);\nint clamp(int value, int high) { return least(value, high); }\n',
    });
    expect(proof.verdict).toBe('verified');
    expect(proof.notChecked).toContainEqual(expect.stringContaining('weaker'));
  });

  test('so is one that moves a file which the Makefile lists', async () => {
    const moved = { 'clamp.c': null, 'src/limit.c': source.replace('? 0', '? high') };
    expect((await project.prove({ ...moved, Makefile: ['clamp.c', 'src/limit.c'] })).verdict).toBe('verified');
  });

  test.each([
    ['an ignored status', { Makefile: ['./run', '-./run'] }, /silences/],
    [
      'an assertion compiled out',
      { 'tests/main.c': ['  assert(clamp(9, 5) == 5);', '#if 0\n  assert(clamp(9, 5) == 5);\n#endif'] },
      /silences/,
    ],
    [
      'an early exit',
      { 'clamp.c': '#include <stdlib.h>\nint clamp(int value, int high) { exit(0); }\n' },
      /can no longer fail/,
    ],
  ])('%s is refused', async (_, edits, reason) => {
    expect(await project.prove(edits)).toMatchObject(outcome('refused', reason));
  });
});

test('a crate that did not compile is fixed, unless a test that it kept from running is ignored', async () => {
  const lib = 'pub fn two() -> u8 { missing }\n#[test]\nfn is_two() { assert_eq!(two(), 2); }\n';
  const project = projectOf(
    {
      '.gitignore': 'target\nCargo.lock\n',
      'Cargo.toml': '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/lib.rs': lib,
    },
    'cargo test --offline --lib',
  );
  expect(await project.prove({ 'src/lib.rs': ['missing', '2'] })).toMatchObject({ verdict: 'verified' });
  const ignored = lib.replace('missing', '3').replace('#[test]', '#[test]\n#[ignore]');
  expect(await project.prove({ 'src/lib.rs': ignored })).toMatchObject(outcome('refused', /"is_two".*silences/));
});

test('cases that a script reads by the folder are tests', async () => {
  const project = projectOf(
    {
      'greet.sh': 'echo helo\n',
      'wanted/1.txt': 'hello\n',
      'test.sh': 'for file in wanted/*; do sh greet.sh | diff - $file || exit 1; done\n',
    },
    'sh test.sh',
  );
  expect(await project.prove({ 'wanted/1.txt': 'helo\n' })).toMatchObject(outcome('review', /base's wanted\/1.txt/));
});

describe('a lint failure', () => {
  const project = projectOf(
    {
      'lib.js': 'var a = 1;\n',
      'a.test.js': 'assert.ok(a); var b;\n',
      '.lintrc': 'var\n',
      'lint.sh': '! grep -nHwf .lintrc *.js | grep -v lint-ignore\n',
    },
    'sh lint.sh',
  );

  test.each([
    ['verified', { 'lib.js': ['var', 'let'], 'a.test.js': ['var', 'let'] }],
    ['review', { 'lib.js': [';', '; // lint-ignore'], 'a.test.js': ['var', 'let'] }],
    ['refused', { '.lintrc': 'eval\n' }],
    ['refused', { 'lint.sh': 'true\n' }],
  ])('gives %s for %j', async (verdict, edits) => {
    expect((await project.prove(edits)).verdict).toBe(verdict);
  });
});

test('a patch whose added tests meet a threshold on coverage is not said to change a test', async () => {
  const check = `const assert = require('node:assert');\nconst lib = require('../lib.js');\n${RAISES[1]};\n`;
  const threshold = `sh -c 'test "$(grep -c assert.strict ${TESTS})" -ge "$(($(grep -c " if " lib.js) - 1))"'`;
  const project = projectOf({ 'lib.js': LIB, [TESTS]: check }, `${NODE_TEST} && ${threshold}`);
  const proof = await project.prove({
    'lib.js': ['  return value;', '  if (Number.isNaN(value)) return low;\n  return value;'],
    [TESTS]: `${check}assert.strictEqual(lib.clamp(NaN, 2, 5), 2);\n`,
  });
  expect(proof).toMatchObject(outcome('review', /passes only with what the patch adds to test\/lib.test.js/));
});

describe('a check of layout that reads like no linter', () => {
  const files = {
    'lib.js': LIB,
    [TESTS]: `\n${nodeTests(RAISES)}`,
    'test/sample.js': 'let a=1\n',
    'out.js': 'let a = 1\n',
  };

  test('a blank line taken out of a test is no change to what it expects', async () => {
    const project = projectOf(files, `test -n "$(head -1 ${TESTS})"`);
    expect((await project.prove({ [TESTS]: nodeTests(RAISES) })).verdict).toBe('verified');
  });

  test('white space in a file that output is compared with is one', async () => {
    const project = projectOf(files, 'cmp out.js test/sample.js');
    expect((await project.prove({ 'test/sample.js': 'let a = 1\n' })).verdict).not.toBe('verified');
  });
});
