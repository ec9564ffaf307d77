import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, expect, test } from 'vitest';
import { startGitHub } from '../../demo/github/index.ts';
import { createGitHubApp } from '../../src/github/app.ts';
import { checkDeliveries, checkInstallations, checkRegistration } from '../../src/setup/app-health.ts';

const github = await startGitHub();
const credentials = { appId: github.app.id, privateKey: github.app.privateKey, apiUrl: github.apiUrl };
const app = createGitHubApp(credentials);
afterAll(github.stop);

test('a wrong id and a missing installation are each named', async () => {
  await expect(checkRegistration(createGitHubApp({ ...credentials, appId: 2 }))).rejects.toThrow('Check APP_ID');
  await expect(checkInstallations(app)).rejects.toThrow('installed nowhere');
});

test('what the App or an installation lacks of app.yml is listed', async () => {
  github.createRepository('acme/sums');
  expect([await checkRegistration(app), await checkInstallations(app)]).toEqual([expect.any(String), '1 installation']);
  github.app.permissions = { ...github.app.permissions, contents: 'read', statuses: 'write' };
  github.app.events = github.app.events.filter((event) => event !== 'workflow_run');
  await expect(checkRegistration(app)).rejects.toThrow('lacks the permission contents: write, the event workflow_run.');
  await expect(checkInstallations(app)).rejects.toThrow(/installations\/\d+ lacks the permission contents: write/);
});

test('the latest delivery tells a server that is down from a wrong secret', async () => {
  const repo = github.createRepository('acme/widgets');
  const statuses = [400, 200];
  const server = createServer((_, response) => response.writeHead(statuses.shift()).end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  expect(await checkDeliveries(app)).toContain('none');
  await repo.openIssue({ title: 'Unheard' });
  await expect(checkDeliveries(app)).rejects.toThrow('Start the server');
  github.app.webhookUrl = `http://127.0.0.1:${server.address().port}`;
  await repo.openIssue({ title: 'Refused' });
  await expect(checkDeliveries(app)).rejects.toThrow('WEBHOOK_SECRET');
  await repo.openIssue({ title: 'Taken' });
  expect(await checkDeliveries(app)).toContain('arrived; 2 of the last 3 failed');
  server.close().closeAllConnections();
});
