import { execFile, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { makeProject, temporaryFolder, writeFiles } from '../support/folders.ts';
import { job, step } from '../triage/logs.ts';
import { WORKFLOW } from './support.ts';

const jobOf = (run, system = 'ubuntu-latest') => ({
  'runs-on': system,
  steps: [{ uses: 'actions/checkout@v4' }, { run }],
});
const jobs = {
  test: jobOf('sh test.sh'),
  lint: jobOf('sh lint.sh'),
  'test-printer': jobOf('no-such-driver test'),
  'test-windows': jobOf('sh test.sh', 'windows-latest'),
};
const { folder } = makeProject({
  [WORKFLOW]: JSON.stringify({ on: ['push'], jobs }),
  'test.sh': 'true',
  'lint.sh': 'echo "cart.py:3:1: E302 expected 2 blank lines"; exit 1',
});
const env = { ...process.env, AGENT_FIX_DATA_DIR: temporaryFolder(), AGENT_FIX_SANDBOX: 'bubblewrap' };

function agentFix(...args) {
  const { status, stdout } = spawnSync(process.execPath, ['dist/cli/main.js', ...args, '--repo', folder, '--json'], {
    env,
  });
  return { status, ...JSON.parse(stdout) };
}

test('ci says of each Linux job whether it replays, and why not', () => {
  const result = agentFix('ci');
  expect(result.status).toBe(1);
  expect(result.jobs).toMatchObject([
    { workflow: WORKFLOW, job: 'test', outcome: 'green', differences: expect.any(Array) },
    { job: 'test-printer', outcome: 'unreplayable', reason: expect.stringContaining('needs no-such-driver') },
    { job: 'lint', outcome: 'red', reason: expect.stringContaining('E302') },
  ]);
});

test('a job that fails where CI passed it is not replayable', () => {
  const { jobs: found } = agentFix('ci', '--workflow', WORKFLOW, '--job', 'lint', '--good', 'HEAD');
  expect(found).toMatchObject([{ outcome: 'unreplayable', reason: expect.stringContaining('CI passed it') }]);
});

test('reproduce compares with the log that it is given', () => {
  const logs = temporaryFolder();
  writeFiles(logs, { 'job.log': job(step('sh lint.sh', ['cart.py:9:1: F821 undefined name "tax"'])) });
  const result = agentFix('reproduce', '--workflow', WORKFLOW, '--job', 'lint', '--log', `${logs}/job.log`);
  expect(result).toMatchObject({ status: 1, outcome: 'setup_failed', differences: expect.any(Array) });
});

test.each([
  [['ci', '--workflow', WORKFLOW, '--job', 'absent'], /absent/],
  [['ci', '--workflow', 'absent.yml'], /no file absent.yml/],
  [['reproduce', '--as-of', '2025-02-30'], /Give a day/],
  [['verify', '--patch', 'package.json', '--good', 'nowhere'], /names no commit/],
  [['repair', '--log', 'absent.log'], /Cannot read absent.log/],
])('%j is a wrong call', (args, message) => {
  expect(agentFix(...args)).toMatchObject({ status: 2, error: expect.stringMatching(message) });
});

test.each([
  ['that a step sets up', { uses: 'actions/setup-node@v4', with: { 'node-version': 22 } }],
  ['that a command calls', { run: 'bash test.sh' }],
])('a toolchain %s and that cannot be fetched is a failed set-up, with the remedy', async (_how, first) => {
  const emptyMirror = http.createServer((_request, response) => response.writeHead(404).end());
  await once(emptyMirror.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => emptyMirror.close());
  const steps = [first, { run: 'bash test.sh' }];
  const project = makeProject({
    [WORKFLOW]: JSON.stringify({ on: ['push'], jobs: { test: { 'runs-on': 'ubuntu-latest', steps } } }),
    'test.sh': 'node --version',
  });
  const args = ['reproduce', '--repo', project.folder, '--workflow', WORKFLOW, '--job', 'test', '--json'];
  const { stdout } = await promisify(execFile)(process.execPath, ['dist/cli/main.js', ...args], {
    env: { ...env, AGENT_FIX_CONDA_CHANNEL: `http://127.0.0.1:${emptyMirror.address().port}/conda-forge` },
  }).catch((failed) => failed);
  expect(JSON.parse(stdout)).toMatchObject({
    outcome: 'setup_failed',
    summary: expect.stringMatching(/404.*name a mirror in AGENT_FIX_CONDA_CHANNEL\.$/),
  });
});
