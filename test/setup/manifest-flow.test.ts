import { statSync, writeFileSync } from 'node:fs';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { findCredentials } from '../../cli/settings/credentials.ts';
import { runSetupFlow } from '../../cli/setup-flow.ts';
import { startGitHub } from '../../demo/github/index.ts';
import { registrationUrl } from '../../src/setup/manifest.ts';
import { credentialsFile } from '../../src/setup/saved-credentials.ts';
import { temporaryFolder } from '../support/folders.ts';
import { register } from './browser.ts';

let github;
beforeAll(async () => {
  github = await startGitHub();
});
afterAll(() => github.stop());
afterEach(() => vi.unstubAllEnvs());

async function begin() {
  const data = temporaryFolder();
  for (const [name, value] of Object.entries({
    AGENT_FIX_DATA_DIR: data,
    HOST: '',
    PORT: '0',
    GITHUB_API_URL: github.apiUrl,
  }))
    vi.stubEnv(name, value);
  const printed = vi
    .spyOn(console, 'error')
    .mockImplementation(() => undefined)
    .mockClear();
  const done = runSetupFlow();
  const link = await vi.waitUntil(() => /http:\S+/.exec(printed.mock.calls.join())?.[0], { timeout: 60_000 });
  return { data, done, link };
}

test.each(['', 'acme'])(
  'it creates the App and saves its credentials privately (organisation "%s")',
  async (organisation) => {
    const { data, done, link } = await begin();
    expect(link).toMatch(/^http:\/\/127\.0\.0\.1:/);
    const { manifest, callback } = await register(link, { url: 'https://bot.example.com/', organisation });
    expect(github.requests.at(-1).path).toBe(`${organisation && '/organizations/acme'}/settings/apps/new`);
    expect(manifest.hook_attributes.url).toBe('https://bot.example.com/api/github/webhooks');
    expect(await (await fetch(callback)).text()).toContain('/apps/agent-fix/installations/new');
    const { id: appId, privateKey, webhookSecret } = github.app;
    expect(await done).toEqual({ appId, privateKey, webhookSecret });
    expect(await findCredentials()).toEqual(await done);
    expect(statSync(credentialsFile(data)).mode & 0o777).toBe(0o600);
  },
);

test('a wrong link, address or state, and an outage, each save nothing and let the flow go on', async () => {
  const { done, link } = await begin();
  expect((await fetch(`${link}0`)).status).toBe(503);
  expect(await (await fetch(`${link}?url=http://localhost:3000`)).text()).toContain('cannot reach a loopback address');
  expect((await fetch(`${link}?url=nonsense`)).status).toBe(400);
  const { callback } = await register(link, { url: 'https://bot.example.com' });
  expect((await fetch(callback.replace('state=', 'state=0'))).status).toBe(403);
  github.fail(/conversions/);
  expect((await fetch(callback)).status).toBe(502);
  expect(await findCredentials()).toBeNull();
  expect((await fetch(callback)).status).toBe(200);
  await done;
});

test('damaged credentials are named, and not quoted', async () => {
  const data = temporaryFolder();
  vi.stubEnv('AGENT_FIX_DATA_DIR', data);
  writeFileSync(credentialsFile(data), 'the-key');
  const { message } = await findCredentials().catch((error) => error);
  expect(message).toContain(credentialsFile(data));
  expect(message).not.toContain('the-key');
});

test.each([
  ['https://api.github.com', 'https://github.com'],
  ['https://api.acme.ghe.com', 'https://acme.ghe.com'],
  ['https://api.example.com/api/v3', 'https://api.example.com'],
])('the form for %s goes to %s', (apiUrl, site) => {
  expect(registrationUrl(apiUrl, '', 's')).toBe(`${site}/settings/apps/new?state=s`);
});
