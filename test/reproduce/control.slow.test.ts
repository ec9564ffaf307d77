import { describe, expect, test } from 'vitest';
import { temporaryFolder } from '../support/folders.ts';
import { history, JOB, logOf, reproduced, workflowOf } from './support.ts';

const HEAD = "const { test } = require('node:test'); const assert = require('node:assert');\n";
const ADDS = "test('adds', () => assert.equal(require('./sum.js'), 2));";
const NEEDS_DEVICE = "test('prints', () => require('node:fs').readFileSync('/dev/printer'));";
const QUICK = { repeatBudgetMs: 1 };

describe('with a green commit', () => {
  test('what fails there too is ours, and the summary gives the step and the error', async () => {
    const project = history({ 'check.sh': 'echo "error: no licence server"; echo done; exit 1' }, { 'a.txt': '' });
    const { outcome, summary } = await reproduced(project, 'sh check.sh', { ...QUICK, goodCommit: project.goodCommit });
    expect(outcome).toBe('setup_failed');
    expect(summary).toMatch(
      /^`sh check.sh` fails here with `error: no licence server`.*in the same way at \w{7}.*setup/,
    );
  });

  test('a test that fails there too is set aside, and the new failure stands', async () => {
    const files = { 'a.js': `${HEAD} ${ADDS} ${NEEDS_DEVICE}`, 'sum.js': 'module.exports = 2' };
    const project = history(files, { 'sum.js': 'module.exports = 3' });
    expect(await reproduced(project, 'node a.js', { ...QUICK, goodCommit: project.goodCommit })).toMatchObject({
      outcome: 'reproduced',
      failingTests: ['adds'],
      setAside: ['prints'],
      culprit: project.commit,
    });
  });

  test('a step that now fails before the tests which it used to reach is its own failure', async () => {
    const files = { 'a.js': `${HEAD} ${ADDS} ${NEEDS_DEVICE}`, 'sum.js': 'module.exports = 2' };
    const project = history(files, { 'sum.js': 'module.exports = ;' });
    const options = { ...QUICK, goodCommit: project.goodCommit };
    const { outcome, summary } = await reproduced(project, 'node --check sum.js && node a.js', options);
    expect(outcome).toBe('reproduced');
    expect(summary).toContain('gets as far as its tests');
  });

  test('where the green commit fails in another way, that failure is the one to remedy', async () => {
    const project = history({ 'check.sh': 'no-such-driver' }, { 'check.sh': 'echo "error: typo"; exit 1' });
    const { outcome, summary } = await reproduced(project, 'sh check.sh', { ...QUICK, goodCommit: project.goodCommit });
    expect(outcome).toBe('setup_failed');
    expect(summary).toMatch(/error: typo.*At that commit: .*It needs no-such-driver/);
  });

  test('a program that the change made necessary is its own failure', async () => {
    const project = history({ 'check.sh': 'true' }, { 'check.sh': 'no-such-linter' });
    const { outcome } = await reproduced(project, 'sh check.sh', { ...QUICK, goodCommit: project.goodCommit });
    expect(outcome).toBe('reproduced');
  });

  test('the control runs once, and never for a fork', async () => {
    const project = history({ 'a.js': `${HEAD} ${ADDS}`, 'sum.js': 'module.exports = 2' }, { 'sum.js': '' });
    const lines = [];
    const options = { ...QUICK, goodCommit: project.goodCommit, cacheFolder: temporaryFolder() };
    for (const trusted of [false, true, true]) {
      await reproduced(project, 'node a.js', { ...options, trusted, onProgress: (line) => lines.push(line) });
    }
    expect(lines.filter((line) => line.startsWith('Running the job at'))).toHaveLength(2);
  });
});

describe("with CI's log", () => {
  const LINT = 'cart.py:3:1: E302 expected 2 blank lines';
  const failing = (line) => `echo '${line}'; exit 1`;

  test('the same error needs no control, wherever CI had its checkout', async () => {
    const triage = logOf('sh check.sh', `/home/runner/work/shop/shop/${LINT}`);
    const { outcome, summary } = await reproduced({ 'check.sh': failing(LINT) }, 'sh check.sh', { ...QUICK, triage });
    expect(outcome).toBe('reproduced');
    expect(summary).toContain(`with \`${LINT}\`. CI's log shows the same failure.`);
  });

  test('another error in the same step is not a reproduction', async () => {
    const files = { 'check.sh': failing('ImportError: libGL.so.1 is missing') };
    const { outcome, summary } = await reproduced(files, 'sh check.sh', { triage: logOf('sh check.sh', LINT) });
    expect(outcome).toBe('setup_failed');
    expect(summary).toMatch(/libGL.*CI failed with `cart.py/);
  });

  test("a step in the way is set aside only if CI's failure then shows", async () => {
    const steps = [{ name: 'Compare', run: 'make compare' }, 'sh test.sh'];
    const files = { ...workflowOf(...steps), Makefile: 'compare:\n\tfalse\n' };
    const options = { ...QUICK, triage: logOf('sh test.sh', LINT) };
    const shown = await reproduced({ ...files, 'test.sh': failing(LINT) }, JOB, options);
    expect(shown).toMatchObject({ outcome: 'reproduced', command: 'sh test.sh' });
    expect(shown.differences).toContain('The step "Compare" fails here and passed in CI, so it is set aside.');
    const hidden = await reproduced({ ...files, 'test.sh': 'true' }, JOB, options);
    expect(hidden.outcome).toBe('setup_failed');
    expect(hidden.summary).toMatch(/^The step "Compare" fails here.*`sh test.sh`, which failed in CI, does not run/);
  });

  test("CI's test being skipped here is not a pass", async () => {
    const files = { 'a.js': `${HEAD} test('fine', () => {}); test('adds', { skip: true }, () => {});` };
    const { outcome } = await reproduced(files, 'node a.js', { triage: logOf('node a.js', 'not ok 2 - adds') });
    expect(outcome).toBe('setup_failed');
  });

  test('a job that timed out is reproduced by a hang, unless the green commit is as slow', async () => {
    const options = { ...QUICK, timeoutMs: 1500, ciRun: { id: 1, timedOut: true } };
    for (const [before, outcome] of [
      ['true', 'reproduced'],
      ['sleep 60', 'setup_failed'],
    ]) {
      const project = history({ 'check.sh': before }, { 'check.sh': 'sleep 99' });
      const found = await reproduced(project, 'sh check.sh', { ...options, goodCommit: project.goodCommit });
      expect(found.outcome).toBe(outcome);
    }
  });
});

describe('with neither', () => {
  test('no words in a failed test make it ours', async () => {
    const words = 'getaddrinfo ENOTFOUND api.example.com\\nsh: 1: tool: not found\\nPermissionError';
    const files = { 'a.js': `${HEAD} test('explains', () => assert.fail('${words}'));` };
    const { outcome, summary } = await reproduced(files, 'node a.js', QUICK);
    expect(outcome).toBe('reproduced');
    expect(summary).toContain("Neither CI's log nor a green commit confirms");
  });

  test('a failure after a swallowed install is ours', async () => {
    const files = workflowOf({ name: 'Tools', run: 'npm ci', 'continue-on-error': true }, 'sh test.sh');
    const { outcome, summary } = await reproduced({ ...files, 'test.sh': 'test -d node_modules' }, JOB);
    expect(outcome).toBe('setup_failed');
    expect(summary).toContain('the step "Tools" did not work here');
  });

  test("a program that is missing since its installer's host was refused is blamed on that", async () => {
    const files = workflowOf({ name: 'Get it', run: 'curl -sf https://tool.example/get | sh' }, 'sometool test');
    const { outcome, summary } = await reproduced(files, JOB);
    expect(outcome).toBe('setup_failed');
    expect(summary).toContain('the step "Get it" did not work here. It needs tool.example:443');
  });

  test('a job that runs none of its checks is not green', async () => {
    const { outcome, summary } = await reproduced(
      workflowOf({ run: 'make test', if: "hashFiles('Makefile') != ''" }),
      JOB,
    );
    expect(outcome).toBe('setup_failed');
    expect(summary).toContain('ran none of its checks');
  });

  test('a job that only cannot run twice in one place is not flaky', async () => {
    expect((await reproduced({ 'a.txt': '' }, 'mkdir out')).outcome).toBe('not_reproduced');
  });
});
