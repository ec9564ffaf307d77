import { beforeAll, expect, test, vi } from 'vitest';
import { challenge } from '../../worker/agent/challenger/challenge.ts';
import { placeBeside, rankTestFiles } from '../../worker/agent/challenger/placement.ts';
import { FIX, LIB, LOWERS, nodeTests, projectOf, RAISES, TESTS } from '../proof/projects.ts';
import { repositoryOf } from '../support/environment.ts';
import { makeProject } from '../support/folders.ts';

const project = projectOf({ 'lib.js': LIB, [TESTS]: nodeTests(RAISES, LOWERS) }, 'node --test test/*.test.js');
let proof;

beforeAll(async () => {
  // It passes the tests, but mends only values near the limit and breaks the doubling of negative ones.
  const lib = LIB.replace(FIX[0], 'high) return value > 3 * high ? low : high').replace(
    'value * 2',
    'Math.abs(value) * 2',
  );
  proof = await project.prove({ 'lib.js': lib });
  expect(proof.verdict).toBe('verified');
});

async function challengeWith(args) {
  const ask = vi.fn(async () => ({ text: '', calls: [{ id: '1', name: 'write_tests', arguments: args }] }));
  const environment = await project.open();
  return {
    ask,
    ...(await challenge({ environment, tree: proof.tree, proof, problem: 'Too low.', timeoutMs: 120_000, ask })),
  };
}

function writing(assertion) {
  return JSON.stringify({ code: nodeTests(['further', assertion]) });
}

test('an incomplete fix draws an objection, from one call that saw the problem, the patch and a sample', async () => {
  const { ask, ...result } = await challengeWith(writing('assert.strictEqual(lib.clamp(90, 2, 5), 5)'));
  expect(result).toMatchObject({ outcome: 'objection', reason: expect.stringMatching(/incomplete: "further"/) });
  expect(result.feedback).toContain('lib.clamp(90, 2, 5)');
  expect(ask).toHaveBeenCalledOnce();
  expect(ask.mock.calls[0][0][1].text).toMatch(/Too low\..*\+.*Math\.abs.*test\('lowers'.*challenge_lib\.test\.js/s);
});

test.each([
  ['objection', /may break something/, writing('assert.strictEqual(lib.double(-1), -2)')],
  ['passed', /pass with the patch/, writing('assert.strictEqual(lib.clamp(6, 2, 5), 5)')],
  ['inconclusive', /faulty/, writing('lib.invented()')],
  ['inconclusive', /did not load/, writing('(')],
  ['inconclusive', /no tests/, '{"code":'],
])('%s: %s', async (outcome, reason, args) => {
  expect(await challengeWith(args)).toMatchObject({ outcome, reason: expect.stringMatching(reason) });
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
  const outcomeOf = async (body) => {
    const ask = async () => ({ text: `\`\`\`c\n${program(body)}\`\`\``, calls: [] });
    const request = { environment: await golden.open(), tree: proof.tree, proof, problem: 'Too low.', ask };
    return (await challenge({ ...request, timeoutMs: 120_000 })).outcome;
  };
  expect(await outcomeOf('if (half(6) != 3) puts("wrong");')).toBe('passed');
  expect(await outcomeOf('if (half(7) != 4) puts("wrong");')).toBe('objection');
});

test('the sample is the program that the failing test is named after', async () => {
  const main = 'int main(void) { return 0; }\n';
  const c = makeProject({ 'lib.c': '', 'tests/test1.c': main, 'tests/test_parse.c': main });
  const [sample] = await rankTestFiles(await repositoryOf(c), c.commit, ['lib.c'], 'test_parse\nIt failed.');
  expect(sample).toBe('tests/test_parse.c');
});
