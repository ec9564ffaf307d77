import { expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../src/domain/config.ts';
import { repair } from '../../worker/pipeline/repair.ts';
import { verifyPatch } from '../../worker/pipeline/verify.ts';
import { call, scriptedModel } from '../support/model.ts';
import { testDriver } from '../support/sandbox.ts';
import { said, startApp } from './support/app.ts';

const services = { driver: await testDriver(), limits: { ...DEFAULT_LIMITS, attempts: 1 } };
const app = await startApp({ pipeline: { repair, verifyPatch }, services });

const HEADER = 'import unittest\nfrom stats import mean\n\n\nclass MeanTest(unittest.TestCase):\n';
const WHOLE = '    def test_whole(self):\n        self.assertEqual(mean([2, 4]), 3)\n';
const FRACTION = '    def test_fraction(self):\n        self.assertEqual(mean([1, 2]), 1.5)\n';
const LOG = `##[group]Run python3 -m unittest\n##[endgroup]\nFAIL: test_fraction (test_stats.MeanTest.test_fraction)\nAssertionError: 1 != 1.5\n\nFAILED (failures=1)\n##[error]Process completed with exit code 1.\n`;
const FIX = call('edit', { path: 'stats.py', old: ' // ', new: ' / ' });

function project(tests) {
  return app.repository({
    config: 'agent:\n  challenger: false\n  evidence: false\n',
    files: {
      'sum.js': null,
      'AGENTS.md': 'Docstrings end in a full stop.\n',
      'stats.py': 'def mean(values):\n    return sum(values) // len(values)\n',
      'test_stats.py': HEADER + tests,
      '.github/workflows/ci.yml':
        'on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: python3 -m unittest\n',
    },
  });
}

function useModel(turns) {
  const model = turns && scriptedModel(turns);
  app.context.services.models = model && { main: model, research: model };
  return model;
}

test('a labelled issue becomes a verified pull request, and a rerun comment adds a commit to it', async () => {
  const repo = project(WHOLE);
  const author = useModel([
    call('edit', { path: 'test_stats.py', old: WHOLE, new: `${WHOLE}\n${FRACTION}` }),
    FIX,
    call('submit'),
  ]);
  const issue = await repo.labelledIssue({ title: 'mean rounds down', body: 'mean([1, 2]) gives 1' });
  await app.settle();
  expect(said(issue)).toEqual([expect.stringContaining('Fixed and verified')]);
  const [pull] = repo.pullRequests;
  const first = pull.head.sha;
  expect(repo.git('diff', '--name-only', 'main', first)).toBe('stats.py\ntest_stats.py');
  expect(pull.body).toContain(repo.git('rev-parse', `${first}^{tree}`).slice(0, 7));
  const [{ messages, tools }] = author.agentRequests();
  expect(JSON.stringify(messages)).toContain('Docstrings end in a full stop.');
  expect(JSON.stringify(tools)).not.toMatch(/github|pull request/i);
  expect(JSON.stringify(author.requests)).not.toContain('ghs_');

  const documented = 'def mean(values):\n    """The arithmetic mean."""\n';
  const model = useModel([
    call('edit', { path: 'stats.py', old: 'def mean(values):\n', new: documented }),
    call('submit'),
  ]);
  await repo.comment(pull.number, '/agent-fix rerun please add a docstring');
  await app.settle();
  expect(said(pull)).toEqual([expect.stringContaining('Added a commit')]);
  expect(JSON.stringify(model.agentRequests()[0].messages)).toContain('please add a docstring');
  expect(repo.git('rev-parse', `${pull.head.sha}^`)).toBe(first);
  expect(repo.readFile(pull.head.sha, 'stats.py')).toBe(`${documented}    return sum(values) / len(values)\n`);
});

test('a red run is reproduced and reported with no model, and repaired with one', async () => {
  const repo = project(`${WHOLE}\n${FRACTION}`);
  useModel(null);
  await repo.redRun({ jobs: [{ name: 'test', log: LOG }] });
  await app.settle();
  expect(repo.state.commitComments).toMatchObject([{ body: expect.stringContaining('AssertionError') }]);
  expect(repo.pullRequests).toEqual([]);

  useModel([FIX, call('submit')]);
  await repo.push({ files: { 'NEWS.md': '' } });
  await repo.redRun({ jobs: [{ name: 'test', log: LOG }] });
  await app.settle();
  expect(repo.state.commitComments[1].body).toContain('Fixed and verified');
  expect(repo.pullRequests).toMatchObject([{ draft: false, base: { ref: 'main' } }]);
  expect(repo.git('diff', '--name-only', 'main', repo.pullRequests[0].head.sha)).toBe('stats.py');
});

test('/agent-fix verify refuses a pull request that skips the failing test', async () => {
  const repo = project(`${WHOLE}\n${FRACTION}`);
  await repo.push({
    branch: 'quiet',
    files: { 'test_stats.py': `${HEADER}${WHOLE}\n    @unittest.skip("later")\n${FRACTION}` },
  });
  const pull = await repo.openPullRequest({ head: 'quiet' });
  await repo.comment(pull.number, '/agent-fix verify');
  await app.settle();
  expect(said(pull)).toEqual([expect.stringMatching(/refused.*test_fraction/is)]);
  expect(repo.state.checkRuns).toMatchObject([{ conclusion: 'failure' }]);
});

test('/agent-fix verify names the test that a narrowed test script leaves out', async () => {
  const manifest = (command) => JSON.stringify({ scripts: { test: command } });
  const testOf = (name, passes) => `require('node:test')('${name}', () => require('node:assert').ok(${passes}));\n`;
  const files = { 'a.test.js': testOf('holds', true), 'b.test.js': testOf('is left out', false) };
  const repo = app.repository({ files: { ...files, 'package.json': manifest('node --test') } });
  await repo.push({ branch: 'quiet', files: { 'package.json': manifest('node --test a.test.js') } });
  const pull = await repo.openPullRequest({ head: 'quiet' });
  await repo.comment(pull.number, '/agent-fix verify');
  await app.settle();
  expect(said(pull)).toEqual([expect.stringMatching(/refused.*is left out/is)]);
  expect(repo.state.checkRuns).toMatchObject([{ conclusion: 'failure' }]);
});
