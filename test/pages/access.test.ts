import { expect, test } from 'vitest';
import { writeReadiness } from '../../src/queue/readiness.ts';
import { blobName } from '../../src/runs/trace.ts';
import { startApp } from '../app/support/app.ts';
import { FINISHED, STARTED, TASK } from '../runs/events.ts';
import { AS_OPERATOR, record, servePages, visitor } from './support.ts';

const app = await startApp({ worker: false });
const { github } = app;
const { store } = app.context.services;
const url = await servePages(app);
const SOURCE = 'a private line';
const KEY = `ghp_${'Madeup0'.repeat(5)}x`;

async function runIn(repo, task, patch = `+${SOURCE}\n`) {
  const { fullName: repository, id: repositoryId } = repo.state;
  const known = { repository, repositoryId, webUrl: `${github.url}/${repository}`, commit: repo.head() };
  const bodies = [
    { ...STARTED, task: { ...TASK, ...known, ...task } },
    { ...FINISHED, result: { ...FINISHED.result, patch } },
  ];
  return `runs/${(await record(store, bodies)).runId}`;
}

function signIn(user, page, get = visitor()) {
  github.oauth.user = user;
  return get(`${url}/sign-in?next=${page}`);
}

async function status(page, headers) {
  return (await fetch(`${url}/${page}`, { headers })).status;
}

test("a private repository's run opens for its readers and the operator, and tells a stranger nothing", async () => {
  const repo = app.repository({ roles: { reader: 'read' } });
  const page = await runIn(repo);
  const refused = await visitor()(`${url}/${page}`);
  expect(refused).toMatchObject({ status: 401, text: expect.stringContaining(`href="../sign-in?next=${page}"`) });
  expect(refused.text).not.toMatch(new RegExp(`${SOURCE}|${repo.name}`));
  expect(await status(`${page}.patch`)).toBe(401);
  expect(await status(page, { 'if-none-match': '"2-not_fixed"', cookie: 'agent-fix-session=guess' })).toBe(401);
  expect(await signIn('stranger', page)).toMatchObject({ status: 403 });
  expect(await signIn('reader', page)).toMatchObject({ url: `${url}/${page}`, text: expect.stringContaining(SOURCE) });
  expect(await status(page, AS_OPERATOR)).toBe(200);
});

test("a session opens no other repository, and not the operator's list", async () => {
  const get = visitor();
  await signIn('reader', await runIn(app.repository({ roles: { reader: 'admin' } })), get);
  const other = await runIn(app.repository());
  expect([(await get(`${url}/${other}`)).status, (await get(`${url}/runs`)).status]).toEqual([403, 401]);
});

test('a public run opens for anyone, under a new name too, until the App is removed', async () => {
  const repo = app.repository({ private: false });
  const page = await runIn(repo);
  expect(await status(page)).toBe(200);
  await app.state.repositories.setRemoved(repo.state.id, true);
  expect([await status(page), await status(`${page}.patch`), await status(page, AS_OPERATOR)]).toEqual([410, 410, 200]);

  const renamed = app.repository({ private: false });
  const before = await runIn(renamed);
  await app.state.repositories.note(await app.context.app.findRepository(renamed.name));
  await renamed.rename(`${renamed.state.owner}/totals`);
  expect(await status(before)).toBe(200);
});

test('a removal that no webhook told of closes the page too', async () => {
  const repo = app.repository({ private: false });
  const page = await runIn(repo);
  await github.uninstall(repo.name);
  expect(await status(page)).toBe(410);
});

test('an Enterprise Server that is closed to the world keeps its public repositories closed', async () => {
  const repo = app.repository({ private: false });
  github.fail(new RegExp(`^GET /${repo.name}$`), { status: 401 });
  expect(await status(await runIn(repo))).toBe(401);
});

test('a run with no repository id is judged by the repository that has both its name and its commit', async () => {
  const [open, closed] = [app.repository({ private: false }), app.repository()];
  expect(await status(await runIn(open, { repositoryId: undefined }))).toBe(200);
  expect(await status(await runIn(closed, { repositoryId: undefined }))).toBe(401);
  expect(await status(await runIn(open, { repositoryId: undefined, commit: TASK.commit }))).toBe(410);
  expect(await status(await runIn(open, { webUrl: undefined }))).toBe(410);
});

test("a rerun does not show another repository's run", async () => {
  const runId = (await runIn(app.repository())).slice('runs/'.length);
  const page = await runIn(app.repository({ private: false }), { rerun: { runId } });
  expect((await visitor()(`${url}/${page}`)).text).toContain('The earlier run is no longer kept');
});

test('a patch with a secret is masked on the page, and exact only for those who can push', async () => {
  const patch = `diff --git a/a b/a\n@@ -1 +1,2 @@\n ${KEY}\n+new\n`;
  const page = await runIn(app.repository({ private: false }), { issue: `${'x'.repeat(180)} ${KEY}` }, patch);
  expect((await visitor()(`${url}/${page}`)).text).not.toContain('Madeup');
  expect(await signIn('stranger', `${page}.patch`)).toMatchObject({ status: 403 });
  expect(blobName((await signIn('maintainer', `${page}.patch`)).text)).toBe(blobName(patch));
});

test('a sign-in that is declined, begun elsewhere or aimed elsewhere signs nobody in', async () => {
  const page = await runIn(app.repository());
  expect(await signIn(null, page)).toMatchObject({ status: 403, text: expect.stringContaining('declined') });
  expect(await signIn('maintainer', '//elsewhere.example')).toMatchObject({ status: 403 });
  const begun = await fetch(`${url}/sign-in?next=${page}`, { redirect: 'manual' });
  expect(begun.headers.get('set-cookie')).toMatch(/HttpOnly; SameSite=Lax/);
  expect(await visitor()(begun.headers.get('location'))).toMatchObject({ status: 403 });
});

test('without a client secret or a token, a private run stays closed and says what the operator can do', async () => {
  const bare = await servePages(app, { signInClient: undefined, operatorToken: undefined });
  const page = await runIn(app.repository());
  const response = await fetch(`${bare}/${page}`, { headers: { authorization: 'Bearer undefined' } });
  expect([response.status, await response.text()]).toEqual([401, expect.stringContaining('GITHUB_CLIENT_SECRET')]);
  expect((await fetch(`${bare}/runs`)).status).toBe(403);
  expect([await status('runs'), await status('runs', { authorization: 'Bearer wrong' })]).toEqual([401, 401]);
});

test('while GitHub is down, a page stays shut and says so', async () => {
  const repo = app.repository({ private: false });
  const page = await runIn(repo);
  github.fail(new RegExp(`/${repo.name}/installation`), { times: 3 });
  expect([await status(page), await status(page)]).toEqual([503, 200]);
});

test("which jobs replay is for the repository's readers, and is in the operator's view", async () => {
  const repo = app.repository();
  const { id } = repo.state;
  await app.state.repositories.note(await app.context.app.findRepository(repo.name));
  const job = { workflow: 'ci.yml', job: 'e2e', commit: repo.head(), differences: [], durationMs: 1 };
  const jobs = [{ ...job, outcome: 'unreplayable', reason: 'It needs <Docker>.', output: KEY }];
  await writeReadiness(app.state.redis, id, { jobs, checkedAt: new Date().toISOString() });
  expect([await status(`ci/${id}`), await status('ci/1'), await status('ci/1', AS_OPERATOR)]).toEqual([401, 401, 404]);
  const view = await fetch(`${url}/runs?repository=${repo.name}`, { headers: AS_OPERATOR });
  for (const text of [(await signIn('maintainer', `ci/${id}`)).text, await view.text()]) {
    expect(text).toMatch(/0 of 1 job.*It needs &lt;Docker&gt;.*\[token\]/s);
  }
});
