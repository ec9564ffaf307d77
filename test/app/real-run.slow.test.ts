import { buffer, text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { startApp, testLog } from './support/app.ts';

const scope = 'Trusted, open/named, bots, renovate[bot]';
const app = await startApp({ env: { AGENT_FIX_REGISTRY_CREDENTIALS_FOR: scope } });
const unfixed = () => ({ outcome: 'not_fixed' });

test("a pull request's replay is given the real run: its contexts, failed step, log, artifacts and branches", async () => {
  const repo = app.repository({ script: unfixed });
  const base = repo.head();
  const head = await repo.push({ branch: 'topic', files: { 'topic.js': '' } });
  const { number } = await repo.openPullRequest({ head: 'topic' });
  const artifacts = { dist: Buffer.from([0x50, 0x4b, 0xff]), old: null };
  const jobs = [{ name: 'test', step: 'Unit tests', log: testLog() }];
  const run = await repo.redRun({ pullRequest: number, by: 'author', jobs, artifacts });
  await app.settle();

  const [input] = repo.repairs;
  expect(input.task).toMatchObject({ repositoryId: repo.state.id, registryCredentials: false });
  expect(input.task.ciRun).toMatchObject({
    id: run.id,
    ref: `refs/pull/${number}/merge`,
    baseRef: 'main',
    headRef: 'topic',
    actor: 'author',
    failedStep: { name: 'Unit tests', number: 2 },
    payload: { pull_request: { base: { sha: base }, head: { sha: head } }, repository: { default_branch: 'main' } },
  });
  expect(await text(input.ciLog())).toContain('not ok 1 - adds');
  expect((await buffer(input.ciLog())).length).toBeGreaterThan(0);
  expect(await input.artifacts.names()).toEqual(['dist']);
  expect([await input.artifacts.download('dist'), await input.artifacts.download('old')]).toEqual([
    artifacts.dist,
    null,
  ]);
  expect(String(await input.repository.git(['for-each-ref', '--format=%(refname)']))).toMatch(/\/main\n.*\/topic\n/s);
});

test("a push's replay knows what came before, and a rerun on a later commit gets no stale artifacts", async () => {
  const repo = app.repository({ script: unfixed });
  const { sha: before } = await repo.redRun({ jobs: [{ name: 'test', conclusion: 'success' }] });
  await repo.push({ files: { 'a.js': '' } });
  await repo.push({ files: { 'b.js': '' } });
  await repo.redRun();
  await app.settle();
  await repo.push({ files: { 'c.js': '' } });
  await repo.pressButton(repo.state.checkRuns.at(-1), 'rerun');
  await app.settle();
  expect(repo.repairs[0].task.ciRun).toMatchObject({ ref: 'refs/heads/main', payload: { before } });
  expect(repo.repairs.map(({ artifacts }) => Boolean(artifacts))).toEqual([true, false]);
});

test.each([
  ["a named owner's private repository", true, { owner: 'trusted' }],
  ["a named owner's public repository", false, { owner: 'trusted', private: false }],
  ['a public repository that is named itself', true, { owner: 'open', private: false }, { name: 'open/named' }],
  ["a dependency bot's branch", false, { owner: 'trusted' }, { branch: 'dependabot/npm/a-2' }],
  ["a bot's commit on any branch", false, { owner: 'trusted' }, { branch: 'updates', by: 'updater[bot]' }],
  ["a named bot's branch", true, { owner: 'bots' }, { branch: 'renovate/a-2', by: 'renovate[bot]' }],
])('registry credentials for %s: %s', async (_, given, options, { name, branch, by } = {}) => {
  const repo = app.repository({ script: unfixed, ...options });
  if (name) await repo.rename(name);
  await repo.push({ branch, by, files: { 'a.js': '' } });
  await repo.redRun({ branch });
  await app.settle();
  expect(repo.repairs.map(({ task }) => task.registryCredentials)).toEqual([given]);
});

test.each([
  ["a person's", true, { branch: 'topic' }],
  ["a bot's, known by its branch", false, { branch: 'dependabot/npm/a-2' }],
  ["a bot's, known by its commit", false, { branch: 'updates', by: 'updater[bot]' }],
])('registry credentials for the proof of a pull request that is %s: %s', async (_, given, update) => {
  const repo = app.repository({ owner: 'trusted' });
  await repo.push({ ...update, files: { 'a.js': '' } });
  await repo.comment((await repo.openPullRequest({ head: update.branch })).number, '/agent-fix verify');
  await app.settle();
  expect(repo.proofs.map(({ task }) => task.registryCredentials)).toEqual([given]);
});
