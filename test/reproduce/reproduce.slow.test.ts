import { describe, expect, test } from 'vitest';
import { triageText } from '../../worker/replay/log/triage.ts';
import { commitFiles, git, makeProject } from '../support/folders.ts';
import { reproduced } from './support.ts';

const HEAD = "const { test } = require('node:test'); const assert = require('node:assert');\n";

/** Counts its runs in a file, and fails on every third. */
const EVERY_THIRD = { 'check.sh': 'echo >> /tmp/runs; [ $(($(wc -l < /tmp/runs) % 3)) != 0 ]' };

test('names the steady failure with its counts and evidence', async () => {
  const files = { 'a.js': `${HEAD} test('adds', () => assert.equal(1, 2)); test('fine', () => {});` };
  const reproduction = await reproduced(files, 'node a.js');
  expect(reproduction).toMatchObject({ outcome: 'reproduced', kind: 'test', failingTests: ['adds'], culprit: null });
  expect(reproduction.repeats.failures).toBe(reproduction.repeats.runs);
  expect(reproduction.evidence).toContain('1 == 2');
});

test('finds a flaky failure although the first run passes', async () => {
  const { outcome, repeats } = await reproduced(EVERY_THIRD, 'sh check.sh', { repeatBudgetMs: 60_000 });
  expect(outcome).toBe('flaky');
  expect(repeats.failures).toBe(Math.floor(repeats.runs / 3));
});

test('runs only a baseline for an issue', async () => {
  const reproduction = await reproduced(EVERY_THIRD, 'sh check.sh', {
    issue: 'It is wrong',
  });
  expect(reproduction).toMatchObject({ outcome: 'not_reproduced', repeats: { runs: 1, failures: 0 } });
});

test('does not call a failure flaky for passing alone', async () => {
  const files = {
    'a.js': `${HEAD} let dirty = false;
      test('slow', () => { dirty = true; return new Promise((resolve) => setTimeout(resolve, 2100)); });
      test('clean', () => assert.ok(!dirty));`,
  };
  const reproduction = await reproduced(files, 'node a.js', { repeatBudgetMs: 1500 });
  expect(reproduction).toMatchObject({ outcome: 'reproduced', failingTests: ['clean'] });
  expect(reproduction.summary).toContain('depends on what runs before it');
});

test('reproduces an endless loop as a time-out of its test', async () => {
  const files = { 'a.js': `${HEAD} test('fine', () => {}); test('spins', () => { for (;;); });` };
  const reproduction = await reproduced(files, 'node a.js', { timeoutMs: 5000 });
  expect(reproduction).toMatchObject({ outcome: 'reproduced', kind: 'timeout', failingTests: ['spins'] });
});

test("does not take another test's failure for the one in CI", async () => {
  const files = { 'a.js': `${HEAD} test('adds', () => {}); test('local only', () => assert.fail());` };
  const triage = { ...triageText(''), kind: 'test', failingTests: ['a.js > adds'] };
  const { outcome, summary } = await reproduced(files, 'node a.js', { triage });
  expect(outcome).toBe('not_reproduced');
  expect(summary).toContain('did not fail in CI: "local only"');
});

test('blames set-up for a missing program', async () => {
  const { outcome, summary } = await reproduced({ 'a.txt': '' }, 'no-such-linter .');
  expect(outcome).toBe('setup_failed');
  expect(summary).toContain('needs no-such-linter');
});

describe('bisection', () => {
  const TEST = { 'sum.test.js': `${HEAD} test('adds', () => assert.equal(require('./sum.js'), 2));` };

  test('finds a culprit on a merged branch that is older than the failing test', async () => {
    const { folder, commit: goodCommit } = makeProject({ 'sum.js': 'module.exports = 2;' });
    git(folder, 'checkout', '-q', '-b', 'side');
    const culprit = commitFiles(folder, { 'sum.js': 'module.exports = 3;' });
    git(folder, 'checkout', '-q', 'main');
    commitFiles(folder, { 'notes.txt': '' });
    git(folder, 'merge', '-q', '--no-edit', 'side');
    const commit = commitFiles(folder, TEST);
    expect((await reproduced({ folder, commit }, 'node --test', { goodCommit })).culprit).toBe(culprit);
  });

  test('skips a commit that cannot be judged, and distrusts a good commit that is bad', async () => {
    const { folder, commit: goodCommit } = makeProject({ 'check.sh': 'true' });
    commitFiles(folder, { 'check.sh': 'no-such-program' });
    commitFiles(folder, { 'check.sh': 'true' });
    const culprit = commitFiles(folder, { 'check.sh': 'false' });
    const project = { folder, commit: commitFiles(folder, { 'notes.txt': '' }) };
    expect((await reproduced(project, 'sh check.sh', { goodCommit })).culprit).toBe(culprit);
    expect((await reproduced(project, 'sh check.sh', { goodCommit: culprit })).culprit).toBeNull();
  });
});

describe('a build that was only guessed to be needed', () => {
  const project = (build, test) => ({
    'package.json': JSON.stringify({ name: 'p', main: 'dist/index.js', scripts: { build } }),
    '.gitignore': 'dist\n',
    'test/a.test.js': `${HEAD} const built = require('../dist/index.js'); test('fine', () => {}); ${test}`,
  });
  const EMITS = 'mkdir -p dist && touch dist/index.js';

  test("does not hide the command's own failure", async () => {
    const files = project(`${EMITS} && exit 2`, "test('adds', () => assert.equal(1, 2));");
    expect(await reproduced(files, 'node test/a.test.js')).toMatchObject({
      outcome: 'reproduced',
      failingTests: ['adds'],
      differences: expect.arrayContaining([expect.stringMatching(/npm run build.*runs without it/)]),
    });
  });

  test('is no reproduction of a command that passes', async () => {
    const { outcome } = await reproduced(project(`${EMITS} && exit 2`, ''), 'node test/a.test.js');
    expect(outcome).toBe('not_reproduced');
  });

  test('is not done without when it lacked a program and a test then fails, nor when no test runs', async () => {
    const files = project(`${EMITS} && no-such-compiler`, "test('adds', () => assert.equal(1, 2));");
    expect((await reproduced(files, 'node test/a.test.js')).outcome).toBe('setup_failed');
    expect((await reproduced(project('exit 2', ''), 'ls dist/ || true')).command).toBe('npm run build');
  });

  test('is the failure when the tests cannot load without it', async () => {
    expect(await reproduced(project('exit 2', ''), 'node test/a.test.js')).toMatchObject({
      outcome: 'reproduced',
      command: 'npm run build',
      differences: [],
    });
  });
});

test('a test that reads an empty submodule is not the failure, and one beside it still is', async () => {
  const READS = "test('suite', () => require('node:fs').readdirSync('cases/src'));";
  const outcomeWith = (tests) => {
    const { folder } = makeProject({
      '.gitmodules': '[submodule "cases"]\npath = cases\nurl = ../cases.git\n',
      'a.js': `${HEAD} ${tests}`,
    });
    git(folder, 'update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},cases`);
    git(folder, 'commit', '--amend', '-qm', 'Start');
    return reproduced({ folder, commit: git(folder, 'rev-parse', 'HEAD').trim() }, 'node a.js');
  };
  expect(await outcomeWith(READS)).toMatchObject({
    outcome: 'setup_failed',
    summary: expect.stringContaining('needs the submodule cases'),
  });
  expect((await outcomeWith(`${READS} test('adds', () => assert.equal(1, 2));`)).failingTests).toEqual(['adds']);
});
