import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { packageFile } from '../../src/domain/package-file.ts';
import { temporaryFolder } from '../support/folders.ts';
import { repositoryOf, runsOf, WORKFLOW } from './workflows.ts';

const { folder } = await repositoryOf({
  [WORKFLOW]: 'on: push\njobs:\n  test:\n    steps: [{ name: Install, run: npm ci }, run: npm test]',
  '.github/agent-fix.yml': 'setup:\n  steps: { Install: npm install }',
});

function plan(...args) {
  const argv = [packageFile('dist/cli/main.js'), 'plan', '--repo', folder, ...args];
  const env = { ...process.env, AGENT_FIX_DATA_DIR: temporaryFolder() };
  return spawnSync(process.execPath, argv, { encoding: 'utf8', env });
}

test("prints the main test job's plan, with the repository's overrides", () => {
  const { status, stdout } = plan('--json');
  expect(status).toBe(0);
  expect(runsOf(JSON.parse(stdout))).toEqual(['npm install', 'npm test']);
});

test('an unknown job is a wrong call', () => {
  const { status, stderr } = plan('--workflow', WORKFLOW, '--job', 'tset');
  expect(status).toBe(2);
  expect(stderr).toContain('one of: "test"');
});
