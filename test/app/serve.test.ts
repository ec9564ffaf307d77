import { spawn } from 'node:child_process';
import { createHmac, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { Redis } from 'ioredis';
import { afterAll, expect, test } from 'vitest';
import { startGitHub } from '../../demo/github/index.ts';
import { findPrivateRedis, startPrivateRedis } from '../../src/queue/private-redis.ts';
import { MAX_BODY_BYTES, WEBHOOK_PATH } from '../../src/server/webhook-handler.ts';
import { register } from '../setup/browser.ts';
import { temporaryFolder } from '../support/folders.ts';
import { said, startApp, until } from './support/app.ts';

const github = await startGitHub();
const folder = temporaryFolder();
const env = { PATH: process.env.PATH, ...github.env, PORT: '0', AGENT_FIX_DATA_DIR: folder };
const shared = temporaryFolder();
const started = [];
afterAll(async () => {
  for (const child of started) child.kill('SIGKILL');
  for (const data of [folder, shared]) if (await findPrivateRedis(data)) await (await startPrivateRedis(data)).stop();
  await github.stop();
});

const LISTENING = /"url":"([^"]+)".*Listening/;
const LABELLED = {
  action: 'labeled',
  label: { name: 'agent-fix' },
  issue: { number: 1 },
  sender: { login: 'maintainer' },
  repository: { id: 9, full_name: 'acme/sums' },
  installation: { id: 1 },
};

function run(args, settings) {
  const child = spawn(process.execPath, ['dist/cli/main.js', ...args], { env: { ...env, ...settings } });
  started.push(child);
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (chunk) => (output[name] += chunk));
  return { child, output, ended: once(child, 'close').then(([code]) => ({ code, ...output })) };
}

/** Waits for the process to print a match, and returns its group. */
async function printed({ child, output }, pattern) {
  await until(() => pattern.test(output.stderr) || child.exitCode !== null);
  expect(output.stderr).toMatch(pattern);
  return pattern.exec(output.stderr)[1];
}

async function serve() {
  const server = run(['serve', '--no-worker']);
  return { ...server, url: await printed(server, LISTENING) };
}

async function deliver(url, secret, { id = randomUUID(), body = JSON.stringify(LABELLED) } = {}) {
  const headers = {
    'content-type': 'application/json',
    'x-github-event': 'issues',
    'x-github-delivery': id,
    'x-hub-signature-256': `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`,
  };
  return (await fetch(url + WEBHOOK_PATH, { method: 'POST', headers, body })).status;
}

test('an acknowledged delivery survives a kill of the server and of Redis, and its redelivery adds nothing', async () => {
  const first = await serve();
  expect(await deliver(first.url, env.WEBHOOK_SECRET, { id: 'one' })).toBe(200);
  first.child.kill('SIGKILL');
  await first.ended;
  const redis = new Redis(await findPrivateRedis(folder));
  const pid = Number(/process_id:(\d+)/.exec(await redis.info('server'))[1]);
  redis.disconnect();
  process.kill(pid, 'SIGKILL');
  await until(async () => !(await findPrivateRedis(folder)));

  const second = await serve();
  expect((await fetch(`${second.url}/healthz`)).status).toBe(200);
  expect((await fetch(`${second.url}/runs`)).headers.get('content-type')).toContain('text/html');
  expect(await deliver(second.url, env.WEBHOOK_SECRET, { id: 'two' })).toBe(200);
  expect(await deliver(second.url, env.WEBHOOK_SECRET, { id: 'two' })).toBe(200);
  const { stdout } = await run(['status', '--json']).ended;
  expect(JSON.parse(stdout)).toEqual({ queue: { waiting: 2, active: 0, delayed: 0, failed: 0 } });
  expect(github.requests).toEqual([]);

  second.child.kill('SIGTERM');
  expect((await second.ended).code).toBe(0);
  expect(await findPrivateRedis(folder)).toBeNull();
});

test('serve without credentials leads through creating the App, and a lone worker then takes its jobs', async () => {
  const settings = { APP_ID: '', PRIVATE_KEY: '', WEBHOOK_SECRET: '', AGENT_FIX_DATA_DIR: shared };
  const server = run(['serve', '--no-worker'], settings);
  const { callback } = await register(await printed(server, /(http:\S+\/setup\/\w+)/), {
    url: 'https://bot.example.com',
  });
  expect((await fetch(callback)).status).toBe(200);
  github.app.webhookUrl = (await printed(server, LISTENING)) + WEBHOOK_PATH;

  const repo = github.createRepository('acme/notes', { files: { 'README.md': '' } });
  const issue = await repo.openIssue({ title: 'Broken', body: 'It breaks', labels: ['agent-fix'] });
  const worker = run(['worker'], { ...settings, AGENT_FIX_SANDBOX: 'bubblewrap' });
  await printed(worker, /Run finished/);
  expect(said(issue)).toEqual([expect.stringContaining('The project could not be set up')]);

  for (const { child, ended } of [server, worker]) {
    child.kill('SIGTERM');
    expect((await ended).code).toBe(0);
  }
  expect(await findPrivateRedis(shared)).toBeNull();
});

test('serve refuses to start without a webhook secret', async () => {
  const ended = await run(['serve', '--no-worker'], { WEBHOOK_SECRET: ' ' }).ended;
  expect(ended).toMatchObject({ code: 2, stderr: expect.stringContaining('WEBHOOK_SECRET is not set') });
});

test('the server turns away what is forged or too large, and never acknowledges what it could not store', async () => {
  const app = await startApp({ worker: false, env: { AGENT_FIX_METRICS_TOKEN: 'sesame' } });
  const secret = app.env.WEBHOOK_SECRET;
  expect(await deliver(app.url, 'guessed')).toBe(400);
  expect(await deliver(app.url, secret, { body: '{"action":' })).toBe(400);
  expect(await deliver(app.url, secret, { body: ' '.repeat(MAX_BODY_BYTES + 1) })).toBe(413);
  expect(await deliver(app.url, secret, { body: JSON.stringify({ ...LABELLED, issue: null }) })).toBe(200);
  expect(await deliver(app.url, secret, { body: JSON.stringify({ ...LABELLED, action: 'closed' }) })).toBe(200);
  expect(await app.state.queues.intake.getWaitingCount()).toBe(0);

  expect((await fetch(`${app.url}/elsewhere`)).status).toBe(404);
  expect((await fetch(`${app.url}/metrics`)).status).toBe(401);
  const metrics = await fetch(`${app.url}/metrics`, { headers: { authorization: 'Bearer sesame' } });
  expect(await metrics.text()).toContain('agent_fix_deliveries_total{status="413"} 1');

  app.state.close();
  await until(() => app.state.redis.status === 'end');
  expect(await deliver(app.url, secret)).toBe(500);
  expect((await fetch(`${app.url}/healthz`)).status).toBe(503);
  expect(app.logged.join('')).not.toContain(secret);
});
