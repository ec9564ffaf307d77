import { execFile } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { startGitHub } from '../../demo/github/index.ts';
import { saveCredentials } from '../../src/setup/saved-credentials.ts';
import { temporaryFolder } from '../support/folders.ts';

test('doctor tries the credentials that set-up saved', async () => {
  const github = await startGitHub();
  onTestFinished(github.stop);
  github.createRepository('acme/sums');
  const folder = temporaryFolder();
  const { id: appId, privateKey, webhookSecret } = github.app;
  await saveCredentials(folder, { appId, privateKey, webhookSecret });
  const settings = { AGENT_FIX_DATA_DIR: folder, AGENT_FIX_SANDBOX: 'bubblewrap', GITHUB_API_URL: github.apiUrl };
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, ...settings };
  const stdout = await new Promise((resolve) =>
    execFile(process.execPath, ['--import', 'tsx', 'cli/main.ts', 'doctor', '--json'], { env }, (_, out) =>
      resolve(out),
    ),
  );
  const passed = JSON.parse(stdout).checks.filter(({ status }) => status === 'ok');
  expect(passed.map(({ name }) => name)).toEqual(expect.arrayContaining(['GitHub App', 'Installed', 'Webhooks']));
});
