import { generateKeyPairSync } from 'node:crypto';
import nock from 'nock';
import { afterEach, expect, test } from 'vitest';
import { canWrite } from '../../src/github/access.ts';
import { streamJobLog } from '../../src/github/actions.ts';
import { createGitHubApp } from '../../src/github/app.ts';
import { stickyComment } from '../../src/github/comments.ts';
import { listDeliveryAttempts, redeliver } from '../../src/github/deliveries.ts';
import { isRefusal, optional, rateLimitMs } from '../../src/github/errors.ts';
import { ensurePull } from '../../src/github/pulls.ts';

const API = 'http://localhost';
const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
const credentials = { appId: 1, privateKey: privateKey.export({ type: 'pkcs1', format: 'pem' }), apiUrl: API };
const SUMS = { installationId: 5, repositoryId: 9, repository: 'acme/sums' };
const app = createGitHubApp(credentials, { paced: false });
const PERMISSION = '/repos/acme/sums/collaborators/someone/permission';
const COMMENTS = '/repos/acme/sums/issues/1/comments';
const PULLS = '/repos/acme/sums/pulls';
const PULL = { number: 7, state: 'open', body: '', head: { ref: 'fix', sha: 'a' }, base: { ref: 'main' } };
const WANTED = { branch: 'fix', base: 'main', title: 'Fix', body: '', draft: false };

nock.disableNetConnect();
afterEach(() => {
  const pending = nock.pendingMocks();
  nock.cleanAll();
  expect(pending).toEqual([]);
});

function mint(token) {
  return nock(API)
    .post('/app/installations/5/access_tokens', ({ repository_ids }) => repository_ids.join() === '9')
    .reply(201, { token });
}

function connect(options = { paced: false }) {
  const app = createGitHubApp(credentials, options);
  return { app, api: mint('first'), github: app.repository(SUMS) };
}

test('one token serves every job of a repository, also after a rename', async () => {
  const { app, api, github } = connect();
  api
    .get(/permission$/)
    .twice()
    .matchHeader('authorization', 'token first')
    .reply(200, { permission: 'write' });
  expect(await canWrite(github, 'someone')).toBe(true);
  expect(await canWrite(app.repository({ ...SUMS, repository: 'acme/totals' }), 'someone')).toBe(true);
});

test("an installation's writes are spaced by default, over all its jobs", async () => {
  const { app, api } = connect({});
  const times = [];
  api
    .patch(`${PULLS}/7`)
    .twice()
    .reply(200, () => ({ count: times.push(Date.now()) }));
  const write = () => app.repository(SUMS).octokit.pulls.update({ owner: 'acme', repo: 'sums', pull_number: 7 });
  const began = Date.now();
  await Promise.all([write(), write()]);
  expect(times[1] - began).toBeGreaterThan(950);
});

test('nothing is sent for an installation while it is limited', async () => {
  let time = 0;
  const { app, api, github } = connect({ paced: false, now: () => time });
  api.get(PERMISSION).reply(403, { message: 'Slow down' }, { 'retry-after': '120' });
  await expect(canWrite(github, 'someone')).rejects.toThrow('rate limit');
  api.get(PERMISSION).reply(200, { permission: 'write' });
  time = 100_000;
  expect(rateLimitMs(await canWrite(app.repository(SUMS), 'someone').catch((error) => error))).toBe(20_000);
  time = 120_000;
  expect(await canWrite(github, 'someone')).toBe(true);
});

test('a refused token is replaced', async () => {
  const { api, github } = connect();
  api.get(PERMISSION).matchHeader('authorization', 'token first').reply(401, { message: 'Bad credentials' });
  mint('second').get(PERMISSION).matchHeader('authorization', 'token second').reply(200, { permission: 'write' });
  expect(await canWrite(github, 'someone')).toBe(true);
});

test('a read is repeated after a 502 or a short rate limit', async () => {
  const { api, github } = connect();
  api.get(PERMISSION).reply(502);
  api.get(PERMISSION).reply(429, {}, { 'retry-after': '0' });
  api.get(PERMISSION).reply(200, { permission: 'read', role_name: 'triage' });
  expect(await canWrite(github, 'someone')).toBe(false);
});

test.each([
  [403, 'Slow down', { 'retry-after': '120' }, 120_000],
  [403, 'You have exceeded a secondary rate limit', {}, 60_000],
  [429, 'Too many', {}, 60_000],
  [403, 'Resource not accessible by integration', { 'x-ratelimit-remaining': '4000' }, null],
])('a %i saying "%s" is told apart as a wait or a refusal', async (status, message, headers, wait) => {
  const { api, github } = connect();
  api.get(PERMISSION).reply(status, { message }, headers);
  const error = await canWrite(github, 'someone').catch((thrown) => thrown);
  expect([rateLimitMs(error), isRefusal(error)]).toEqual([wait, wait === null]);
});

test('a primary rate limit is not mistaken for an endpoint that we can do without', async () => {
  const { api, github } = connect();
  const reset = Math.round(Date.now() / 1000) + 3600;
  api.get(PERMISSION).reply(403, {}, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': `${reset}` });
  const error = await optional(canWrite(github, 'someone')).catch((thrown) => thrown);
  expect(rateLimitMs(error)).toBeGreaterThan(3_000_000);
});

test('a comment that got a 502 is looked for, not sent again', async () => {
  const { api, github } = connect();
  const comment = stickyComment(github, 1, 'status');
  const body = '<!-- agent-fix:status -->\nHello';
  api
    .get(COMMENTS)
    .query(true)
    .reply(200, [{ id: 1, body, user: { login: 'copycat', type: 'User' } }]);
  api.post(COMMENTS).reply(502);
  await expect(comment.write('Hello')).rejects.toMatchObject({ status: 502 });
  api
    .get(COMMENTS)
    .query(true)
    .reply(200, [{ id: 2, body, user: { login: 'agent-fix[bot]', type: 'Bot' } }]);
  await comment.write('Hello');
});

test('a comment that someone deleted is made again, within the size limit', async () => {
  const { api, github } = connect();
  const comment = stickyComment(github, 1, 'status');
  api.get(COMMENTS).query(true).reply(200, []).post(COMMENTS).reply(201, { id: 2 });
  await comment.write('Hello');
  api.patch('/repos/acme/sums/issues/comments/2').reply(404);
  api.post(COMMENTS, ({ body }) => body.length < 65_536).reply(201, { id: 3 });
  await comment.write('x'.repeat(100_000));
});

test('a list that broke off is not taken for an empty one', async () => {
  const { api, github } = connect();
  api.get(COMMENTS).query(true).reply(200, '', { 'content-type': 'application/json' });
  await expect(stickyComment(github, 1, 'status').write('Hello')).rejects.toThrow('broke off');
});

test('a 422 for a pull request that exists gives that one, and any other 422 is passed on', async () => {
  const { api, github } = connect();
  api.get(PULLS).query(true).reply(200, []);
  api.post(PULLS).reply(422, { message: 'Validation Failed', errors: [{ message: 'A pull request already exists' }] });
  api.get(PULLS).query(true).reply(200, [PULL]);
  expect(await ensurePull(github, WANTED)).toMatchObject({ number: 7 });

  api.get(PULLS).query(true).twice().reply(200, []);
  api
    .post(PULLS)
    .reply(422, { message: 'Validation Failed', errors: [{ message: 'No commits between main and fix' }] });
  await expect(ensurePull(github, WANTED)).rejects.toThrow('No commits between');
});

test('an expired log is no fault', async () => {
  const { api, github } = connect();
  api.get('/repos/acme/sums/actions/jobs/3/logs').reply(410, { message: 'Gone' });
  expect(await streamJobLog(github, 3)).toBeNull();
});

test('a delivery is asked for again by its exact 64-bit id', async () => {
  const listed = `[{"id":9007199254740993,"guid":"a","status":"timed out","delivered_at":"2026-01-01T00:00:00Z"}]`;
  nock(API).get('/app/hook/deliveries').query(true).reply(200, listed, { 'content-type': 'application/json' });
  nock(API).post('/app/hook/deliveries/9007199254740993/attempts').reply(202, {});
  const { value: attempt } = await listDeliveryAttempts(app).next();
  expect(await redeliver(app, attempt.id)).toBe(true);
});
