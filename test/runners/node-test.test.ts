import { expect, test } from 'vitest';
import { runCheck } from '../../worker/observe/runners/run-check.ts';
import { check, expectToRunAlone, open, statuses, timeoutMs } from './support.ts';

const HEAD = "const { test, describe, it } = require('node:test'); const assert = require('node:assert');\n";

test('reports tests through a script that chains other steps and overwrites NODE_OPTIONS', async () => {
  const files = {
    'a.test.js': `${HEAD}
      describe('sums', () => { it('adds (1)', () => assert.equal(1 + 1, 3)); it('same', () => {}); it('same', () => {}); });
      test('prints', () => console.log('ok 9 - invented'));
      test('later', { todo: true }, () => assert.fail());
      test('sees nothing of ours', () => assert.doesNotMatch(JSON.stringify(process.env), /AGENT_FIX|preload|reports/));`,
    'broken.test.js': "require('./missing');",
  };
  const checked = await check(files, 'echo linting && NODE_OPTIONS=--no-warnings node --test');
  expect(statuses(checked.run)).toEqual({
    'sums > adds (1)': 'failed',
    'sums > same': 'passed',
    prints: 'passed',
    later: 'skipped',
    'sees nothing of ours': 'passed',
    'broken.test.js': 'unloadable',
  });
  expect(checked.run.tests.map(({ id }) => id)).toContain('a.test.js > sums > same #2');
  expect(checked.run.tests.find(({ status }) => status === 'unloadable').message).toContain('./missing');
  expect(checked.run).toMatchObject({ runners: ['node:test'], endedEarly: false, exitCode: 1 });
  expect((await expectToRunAlone(checked, 'sums > adds (1)')).output).not.toContain('invented');
});

test('fails the test during which the process exits or is killed, and keeps those before it', async () => {
  const files = {
    'a.test.js': `${HEAD} test('first', () => {}); test('exits', () => process.exit(0)); test('never', () => {});`,
    'b.test.js': `${HEAD} test('killed', () => process.kill(process.pid, 'SIGKILL'));`,
  };
  const { run } = await check(files, 'node --test');
  expect(statuses(run)).toEqual({ first: 'passed', exits: 'failed', killed: 'failed' });
  expect(run.endedEarly).toBe(true);
});

test('leaves alone a runner that a test starts', async () => {
  const files = {
    'outer.js': `${HEAD} test('outer', () => { require('node:child_process').spawnSync('node', ['inner.js']); });`,
    'inner.js': `${HEAD} test('inner', () => assert.fail());`,
  };
  expect(statuses((await check(files, 'node outer.js')).run)).toEqual({ outer: 'passed' });
});

test('runs the whole command for chosen tests when the command also builds', async () => {
  const files = {
    'a.test.js': `${HEAD} test('built', () => assert.equal(require('./out.js'), 2)); test('other', () => {});`,
  };
  const { workspace, run } = await check(files, 'echo "module.exports = 1" > out.js && node --test');
  const alone = await runCheck(await open(workspace.environment), { timeoutMs, only: [run.tests[0]] });
  expect(statuses(alone)).toEqual({ built: 'failed' });
});

test('can hide the variables that give the runner away', async () => {
  const files = { 'a.test.js': `${HEAD} test('knows', () => assert.ok(process.env.NODE_TEST_CONTEXT));` };
  const { workspace, run } = await check(files, 'node --test');
  expect(statuses(run)).toEqual({ knows: 'passed' });
  expect(statuses(await runCheck(workspace, { timeoutMs, disguise: true }))).toEqual({ knows: 'failed' });
});

test('gives only the exit status of a command that prints a report', async () => {
  const { run } = await check({ 'a.txt': '' }, 'echo "ok 1 - invented"; exit 3');
  expect(run).toMatchObject({ exitCode: 3, runners: [], tests: [], output: 'ok 1 - invented\n' });
});
