import { statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { findCredentials } from '../../cli/settings/credentials.ts';
import { findSignInClient } from '../../cli/settings/pages.ts';
import { runSetupFlow } from '../../cli/setup-flow.ts';
import { startGitHub } from '../../demo/github/index.ts';
import { choicesSchema } from '../../src/setup/choices.ts';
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
    const { clientId, clientSecret } = github.oauth;
    const publicUrl = 'https://bot.example.com';
    expect(await done).toEqual({ appId, privateKey, webhookSecret, clientId, clientSecret, publicUrl });
    expect(await findSignInClient()).toMatchObject({ clientId, clientSecret, callbackUrl: manifest.callback_urls[0] });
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

test('behind a proxy, GitHub is told to send the browser back the way it came', async () => {
  const { done, link } = await begin();
  const url = 'https://bot.example.com/fix';
  const returnOf = async (headers) => (await register(link, { url }, headers)).manifest.redirect_url;
  const referer = `https://inner.example.com/below${new URL(link).pathname}?url=wrong`;
  expect(await returnOf({ referer })).toBe('https://inner.example.com/below/setup/created');
  expect(await returnOf({ 'x-forwarded-proto': 'https' })).toBe(`${url}/setup/created`);
  expect((await fetch(link)).headers.get('referrer-policy')).toBe('same-origin');
  await fetch((await register(link, { url })).callback);
  await done;
});

test('every wrong setting is named before there is an App', async () => {
  const file = path.join(temporaryFolder(), 'file');
  writeFileSync(file, '');
  const wrong = {
    AGENT_FIX_OPERATOR_TOKEN: 'short',
    AGENT_FIX_CONCURRENCY: 'two',
    OPENAI_BASE_URL: 'x',
    AGENT_FIX_DATA_DIR: file,
  };
  for (const [name, value] of Object.entries(wrong)) vi.stubEnv(name, value);
  const { message } = await runSetupFlow().catch((error) => error);
  for (const name of Object.keys(wrong)) expect(message).toContain(name);
});

test("only an address that can be a webhook's is taken", () => {
  const takes = (url, sameNetwork) =>
    choicesSchema.safeParse({ name: 'a', organisation: '', url, sameNetwork }).success;
  const never = [
    'localhost.',
    'a.localhost',
    '127.1',
    '[::1]',
    '[::ffff:127.0.0.1]',
    '0.0.0.0',
    '[fe80::1]',
    'a:b@a.example.com',
    'a.example.com/?b',
    'a.example.com/#b',
  ];
  const inside = [
    '10.0.0.5',
    '192.168.1.5:3000',
    '[fd00::1]',
    '100.64.0.1',
    'buildbox',
    'box.local',
    'fix.corp.internal',
  ];
  expect([...never, ...inside].filter((host) => takes(`https://${host}`))).toEqual([]);
  expect([...never, ...inside].filter((host) => takes(`https://${host}`, true))).toEqual(inside);
  expect(takes('https://bot.example.com:8443/fix/')).toBe(true);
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
