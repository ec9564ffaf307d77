import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { saveCredentials } from '../../src/setup/saved-credentials.ts';
import { temporaryFolder } from '../support/folders.ts';

test('doctor finds the credentials that set-up saved', async () => {
  const folder = temporaryFolder();
  await saveCredentials(folder, { appId: 1, privateKey: 'made-up', webhookSecret: 'made-up' });
  const { stdout } = spawnSync(process.execPath, ['--import', 'tsx', 'cli/main.ts', 'doctor', '--json'], {
    env: { PATH: process.env.PATH, AGENT_FIX_DATA_DIR: folder, AGENT_FIX_SANDBOX: 'bubblewrap' },
    encoding: 'utf8',
  });
  expect(JSON.parse(stdout).checks).toContainEqual(expect.objectContaining({ name: 'GitHub App', status: 'ok' }));
});
