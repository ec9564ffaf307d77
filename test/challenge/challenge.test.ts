import { beforeAll, expect, test, vi } from 'vitest';
import { challenge } from '../../worker/agent/challenger/challenge.ts';
import { OBSERVATIONS_FILE } from '../../worker/agent/challenger/observations.ts';
import { placeBeside, rankTestFiles } from '../../worker/agent/challenger/placement.ts';
import { shapeOf } from '../../worker/code/syntax/source.ts';
import { parseSource } from '../../worker/languages/sources.ts';
import { FIX, LIB, LOWERS, nodeTests, projectOf, RAISES, TESTS } from '../proof/projects.ts';
import { repositoryOf } from '../support/environment.ts';
import { makeProject } from '../support/folders.ts';

const project = projectOf({ 'lib.js': LIB, [TESTS]: nodeTests(RAISES, LOWERS) }, 'node --test test/*.test.js');
let proof;
let sampleRun;

beforeAll(async () => {
  // It passes the tests, but fixes only values near the limit and breaks the doubling of negative ones.
  const lib = LIB.replace(FIX[0], 'high) return value > 3 * high ? low : high').replace(
    'value * 2',
    'Math.abs(value) * 2',
  );
  proof = await project.prove({ 'lib.js': lib });
  expect(proof.verdict).toBe('verified');
  sampleRun = await runOf(project);
});

async function runOf({ open }) {
  const environment = await open();
  return environment.runJob(environment.commit, { timeoutMs: 120_000 });
}

async function challengeWith(args, options) {
  const ask = vi.fn(async () => ({ text: '', calls: [{ id: '1', name: 'write_tests', arguments: args }] }));
  const environment = await project.open();
  const request = { environment, tree: proof.tree, proof, sampleRun, problem: 'Too low.', timeoutMs: 120_000, ask };
  return { ask, ...(await challenge({ ...request, ...options })) };
}

/** As for a later patch of the same run, which needs no mutants. */
function facing(args) {
  return challengeWith('', { earlierReply: { text: '', calls: [{ id: '1', name: 'write_tests', arguments: args }] } });
}

function writing(assertion) {
  return JSON.stringify({ code: nodeTests(['further', assertion]) });
}

test('an incomplete fix draws an objection, from one call that saw the problem, the patch and a sample', async () => {
  const { ask, ...result } = await challengeWith(writing('assert.strictEqual(lib.clamp(90, 2, 5), 5)'));
  expect(result).toMatchObject({ outcome: 'objection', reason: expect.stringMatching(/incomplete: "further"/) });
  expect(result.tests).toContain('lib.clamp(90, 2, 5)');
  expect(ask).toHaveBeenCalledOnce();
  expect(ask.mock.calls[0][0][1].text).toMatch(/Too low\..*\+.*Math\.abs.*test\('lowers'.*challenge_lib\.test\.js/s);
  expect(ask.mock.calls[0][0][1].text).toMatch(/still pass when.*\+ .*value >= 3 \* high.*run by `\S*node/s);
  expect(result.runs.find(({ phase }) => phase === 'challenge, after').counts).toMatchObject({ passed: 0, failed: 1 });
});

test('a patch that only moves white space costs no call, unless the space is in a string', async () => {
  const { repository, commit } = await project.open();
  const laidOut = await repository.withFiles(commit, { 'lib.js': LIB.replace('value * 2', 'value\n  *  2') });
  const { ask, reason } = await challengeWith('', { tree: laidOut });
  expect(ask).not.toHaveBeenCalled();
  expect(reason).toMatch(/only layout/);

  const shape = (path, text) => shapeOf(parseSource(path, text));
  expect(shape('a.js', 'f(`a  c`)')).not.toBe(shape('a.js', 'f(`a c`)'));
  expect(shape('a.js', 'function f() { return 1 }')).not.toBe(shape('a.js', 'function f() { return\n1 }'));
  expect(shape('a.py', 'if a:\n  b()\n  c()\n')).not.toBe(shape('a.py', 'if a:\n  b()\nc()\n'));
});

test('what else has changed is observed on both trees, unless it changes by itself', async () => {
  const observing = `for (const call of ['lib.double(-1)', 'lib.double(3)', 'Math.random()'])
    require('node:fs').appendFileSync('${OBSERVATIONS_FILE}', call + ' => ' + eval(call) + '\\n')`;
  expect(await facing(writing(observing))).toMatchObject({
    outcome: 'passed',
    changedBehaviour: [{ input: 'lib.double(-1)', before: '-2', after: '2' }],
  });
});

test.each([
  ['objection', /may break something/, writing('assert.strictEqual(lib.double(-1), -2)')],
  ['passed', /pass with the patch/, writing('assert.strictEqual(lib.clamp(6, 2, 5), 5)')],
  ['inconclusive', /faulty/, writing('lib.invented()')],
  ['inconclusive', /faulty/, writing(`require('node:fs').appendFileSync('${OBSERVATIONS_FILE}', null)`)],
  ['inconclusive', /did not load/, writing('(')],
  ['inconclusive', /no tests/, '{"code":'],
])('%s: %s', async (outcome, reason, args) => {
  expect(await facing(args)).toMatchObject({ outcome, reason: expect.stringMatching(reason) });
});

test.each([
  ['tests/test_a.py', 'tests/test_challenge_a.py', 'standalone'],
  ['a_test.go', 'challenge_a_test.go', 'standalone'],
  ['src/test/java/ATest.java', 'src/test/java/ChallengeATest.java', 'standalone'],
  ['tests/test_a.c', 'tests/test_a.c', 'replacing'],
  ['src/lib.rs', 'src/lib.rs', 'appended'],
])('tests like %s go to %s', (sample, path, mode) => {
  expect(placeBeside(sample, true)).toEqual({ sample, path, mode });
});

test('a test program whose output is compared with a file draws an objection only by printing', async () => {
  const program = (body) => `#include <stdio.h>\nint half(int);\nint main(void) { ${body} return 0; }\n`;
  const golden = projectOf(
    {
      '.gitignore': 'run\n',
      'half.c': 'int half(int n) { return n / 3; }\n',
      'tests/test_half.c': program('printf("%d\\n", half(8));'),
      'tests/test_half.expected': '4\n',
    },
    'cc -o run half.c tests/test_half.c && ./run | diff - tests/test_half.expected',
  );
  const proof = await golden.prove({ 'half.c': 'int half(int n) { return n / 2; }\n' });
  const sampleRun = await runOf(golden);
  const outcomeOf = async (body) => {
    const ask = async () => ({ text: `\`\`\`c\n${program(body)}\`\`\``, calls: [] });
    const request = { environment: await golden.open(), tree: proof.tree, proof, sampleRun, problem: 'Too low.', ask };
    return (await challenge({ ...request, timeoutMs: 120_000 })).outcome;
  };
  const observing = `fprintf(fopen("${OBSERVATIONS_FILE}", "a"), "half(0) => %d\\n", half(0));`;
  expect(await outcomeOf(`${observing} if (half(6) != 3) puts("wrong");`)).toBe('passed');
  expect(await outcomeOf(`${observing} if (half(7) != 4) puts("wrong");`)).toBe('objection');
});

test('tests that a check only reads neither pass nor object', async () => {
  const linted = projectOf(
    {
      'half.c': 'int half(int n) { int unused; return n / 2; }\n',
      'tests/test_half.c': 'int main(void) { return 0; }\n',
    },
    '! grep unused half.c tests/test_half.c',
  );
  const proof = await linted.prove({ 'half.c': 'int half(int n) { return n / 2; }\n' });
  const request = { environment: await linted.open(), tree: proof.tree, proof, sampleRun: await runOf(linted) };
  for (const body of ['return 1;', 'int unused; return 0;']) {
    const ask = async () => ({ text: `\`\`\`c\nint main(void) { ${body} }\n\`\`\``, calls: [] });
    expect(await challenge({ ...request, problem: 'A warning.', ask, timeoutMs: 120_000 })).toMatchObject({
      outcome: 'inconclusive',
      reason: expect.stringMatching(/not seen to run/),
    });
  }
});

async function samplesFor(files, changed, known) {
  const made = makeProject(files);
  const edits = [{ path: changed, oldPath: changed, role: 'source', before: '', after: files[changed] }];
  return rankTestFiles({ repository: await repositoryOf(made), tree: made.commit, edits }, known);
}

test('the sample is the program that the failing test is named after', async () => {
  const main = 'int main(void) { return 0; }\n';
  const files = { 'lib.c': '', 'tests/test1.c': main, 'tests/test_parse.c': main };
  expect(await samplesFor(files, 'lib.c', { files: new Set(), targets: ['test_parse'] })).toEqual([
    'tests/test_parse.c',
  ]);
});

test('a sample is a file that the runner ran and that uses the changed code, never a part of the library', async () => {
  const files = {
    'pkg/dates.py': 'def parse():\n  return 1\n',
    'pkg/test/dates_client.py': 'def test_client():\n  assert parse()\n',
    'tests/test_colours.py': 'def test_red():\n  assert red()\n',
    'tests/test_input.py': 'def test_day():\n  assert parse()\n',
  };
  const known = { files: new Set(['tests/test_colours.py', 'tests/test_input.py']), targets: [] };
  expect(await samplesFor(files, 'pkg/dates.py', known)).toEqual(['tests/test_input.py']);
});

test('under a check that names its modules, the tests stand in for one of them', async () => {
  const suite = (name, value, expected) =>
    `import unittest\nfrom lib import half\n\n\nclass T(unittest.TestCase):\n    def test_${name}(self):\n        self.assertEqual(half(${value}), ${expected})\n`;
  const files = {
    'lib.py': 'def half(n):\n    return n // 2\n',
    'test_lib.py': suite('odd', 7, 3.5),
    'run.py': "import unittest\nunittest.main('test_lib')\n",
  };
  const named = projectOf(files, 'python3 run.py');
  const own = await named.prove({ 'lib.py': ['n // 2', 'abs(n) / 2'] });
  expect(own.runs[0].counts).toMatchObject({ failed: 1 });
  const result = await challengeWith(JSON.stringify({ code: suite('negative', -7, -3.5) }), {
    environment: await named.open(),
    tree: own.tree,
    proof: own,
    sampleRun: await runOf(named),
  });
  expect(result).toMatchObject({
    outcome: 'objection',
    path: 'test_lib.py',
    reason: expect.stringContaining('negative'),
  });
});
