import { beforeAll, expect, it } from 'vitest';
import { configSchema } from '../../src/domain/config.ts';
import { environmentOf, repositoryOf } from '../support/environment.ts';
import { commitFiles, git, makeProject } from '../support/folders.ts';
import { testDriver } from '../support/sandbox.ts';
import { check, open, sh } from './support.ts';

let driver;
beforeAll(async () => {
  driver = await testDriver();
});

function workflow(...steps) {
  const job = { 'runs-on': 'ubuntu-latest', steps };
  return { '.github/workflows/ci.yml': JSON.stringify({ on: 'push', jobs: { test: job } }) };
}
const JOB = { check: { kind: 'workflow', path: '.github/workflows/ci.yml', job: 'test', event: 'push' } };

it('is warm for a later commit, and never shows a commit that is not an ancestor', async () => {
  const { folder, commit: first } = makeProject({ 'install.sh': 'echo one >> ~/installs', 'a.txt': '1' });
  git(folder, 'tag', '-a', 'v1', '-m', 'One');
  const second = commitFiles(folder, { 'a.txt': '2' });
  const third = commitFiles(folder, { 'a.txt': '3' });
  git(folder, 'tag', 'v3');
  git(folder, 'checkout', '-q', first);
  const sibling = commitFiles(folder, { 'a.txt': 'sibling' });
  const repository = await repositoryOf({ folder, commit: sibling });
  const config = configSchema.parse({ setup: { install: 'sh install.sh' } });
  async function visit(commit) {
    const environment = await environmentOf({ folder, commit }, { command: 'true', driver, config, repository });
    const workspace = await open(environment);
    const commits = await sh(workspace, 'git cat-file --batch-all-objects --batch-check | grep -c commit');
    return [environment.cached, Number(commits), await sh(workspace, 'git fsck --no-progress; git tag; cat a.txt')];
  }
  expect(await visit(second)).toEqual([false, 2, 'v1\n2']);
  expect(await visit(third)).toEqual([true, 3, 'v1\nv3\n3']);
  expect(await visit(sibling)).toEqual([true, 2, 'v1\nsibling']);
  expect(await visit(first)).toEqual([false, 1, 'v1\n1']);
});

it('lets neither a fork, a workspace nor a patch write the cache', async () => {
  const project = makeProject({ 'install.sh': 'echo one >> ~/installs' });
  const options = { command: 'true', driver, config: configSchema.parse({ setup: { install: 'sh install.sh' } }) };
  await (await environmentOf(project, { ...options, task: { trusted: false } })).dispose();
  const environment = await environmentOf(project, options);
  expect(environment.cached).toBe(false);
  const patched = await environment.repository.withFiles(project.commit, { 'install.sh': 'echo two >> ~/installs' });
  expect(await sh(await open(environment, patched), 'cat ~/installs')).toBe('one\ntwo');
  expect(await sh(await open(await environmentOf(project, options)), 'cat ~/installs')).toBe('one');
});

it("gives registry credentials to the repository's own install, and not to a fork's or a patch's", async () => {
  const project = makeProject({ 'install.sh': 'printenv NPM_TOKEN | wc -c > ~/seen' });
  const options = {
    command: 'true',
    driver: await testDriver({ AGENT_FIX_REGISTRY_CREDENTIALS: 'NPM_TOKEN', NPM_TOKEN: 'not-a-real-token' }),
    config: configSchema.parse({ setup: { install: 'sh install.sh' } }),
  };
  const fork = await environmentOf(project, { ...options, task: { trusted: false } });
  expect(await sh(await open(fork), 'cat ~/seen')).toBe('0');
  const own = await environmentOf(project, options);
  expect(await sh(await open(own), 'cat ~/seen')).toBe('17');
  const patched = await own.repository.withFiles(project.commit, {
    'install.sh': 'printenv NPM_TOKEN | wc -l > ~/seen',
  });
  expect(await sh(await open(own, patched), 'cat ~/seen')).toBe('0');
});

it('prunes the cache to its size', async () => {
  const project = makeProject({ 'a.txt': '' });
  const options = { command: 'true', driver: await testDriver(), maxCacheBytes: 1 };
  await (await environmentOf(project, options)).dispose();
  expect((await environmentOf(project, options)).cached).toBe(false);
});

it("runs a workflow's steps, with what they hand on kept in the cache", async () => {
  const project = makeProject({
    'package.json': '{}',
    ...workflow(
      { run: 'git submodule update --init' },
      { name: 'Deps', id: 'deps', run: 'replaced-by-the-settings && npm install' },
      { name: 'Test', run: 'echo "$CI $FOUND $EXTRA ${{ steps.deps.outputs.size }} ${PATH%%:*}"; node --test' },
    ),
  });
  const install = 'echo FOUND=$((1+1)) >> $GITHUB_ENV; echo size=3 >> $GITHUB_OUTPUT; echo /made >> $GITHUB_PATH';
  const config = configSchema.parse({ setup: { steps: { Deps: install }, env: { EXTRA: 'extra' } } });
  await environmentOf(project, { driver, config, task: JOB });
  const environment = await environmentOf(project, { driver, config, task: JOB });
  expect(environment.cached).toBe(true);
  expect((await check(await open(environment))).output).toContain('true 2 extra 3 /made');
});

it.each([
  ['its install fails', [{ run: 'npm ci' }, { run: 'node --test' }], '`npm ci` exited with status 1'],
  ['its check cannot start', [{ run: 'pixi run test' }], 'failed before it ran any test'],
])('falls back from the main job to the manifests when %s, and remembers it', async (_, steps, cause) => {
  const project = makeProject({ 'package.json': '{"scripts":{"test":"node --test"}}', ...workflow(...steps) });
  await environmentOf(project, { driver });
  const { plan, cached } = await environmentOf(project, { driver });
  expect(cached).toBe(true);
  expect(plan.steps).toMatchObject([{ phase: 'check', run: 'npm test' }]);
  expect(plan.differences[0]).toContain(cause);
});

it('prefers a check that reports test by test to a main job that does not', async () => {
  const files = { 'test_it.py': 'import unittest\n', 'test.sh': '', ...workflow({ run: 'sh test.sh' }) };
  const { plan } = await environmentOf(files, { driver });
  expect(plan.steps.at(-1).run).toMatch(/pytest|unittest/);
  expect(plan.differences[0]).toContain('no results test by test');
});

it('narrows the main job to its tests', async () => {
  const steps = ['npm run lint', 'npm test', 'npm run e2e'].map((run) => ({ run }));
  const files = { 'package.json': '{"scripts":{"test":"eslint . && node --test"}}', ...workflow(...steps) };
  const { plan } = await environmentOf(files, { driver });
  expect(plan.steps).toMatchObject([{ run: 'node --test' }]);
  expect(plan.skipped).toHaveLength(2);
});

it('makes a failing install the check, when that is the bug', async () => {
  const config = configSchema.parse({ setup: { install: 'test -e mended' } });
  const options = { command: 'true', driver, config };
  await expect(environmentOf({ a: '' }, options)).rejects.toMatchObject({
    name: 'SetupFailure',
    command: 'test -e mended',
  });
  const environment = await environmentOf({ a: '' }, { ...options, installIsCheck: true });
  expect((await check(await open(environment))).exitCode).toBe(1);
  const mended = await environment.repository.withFiles(environment.commit, { mended: '' });
  expect((await check(await open(environment, mended))).exitCode).toBe(0);
});

it('names what is missing and the setting that mends it', async () => {
  const config = configSchema.parse({ setup: { install: 'frobnicate --all' } });
  await expect(environmentOf({ a: '' }, { command: 'true', driver, config })).rejects.toThrow(
    /needs frobnicate.*setup\.install/,
  );
  await expect(environmentOf({ a: '' }, { driver })).rejects.toThrow(/No test command.*setup\.test/);
});

it('starts the services that the settings name as a compose file has them, and says which it cannot', async () => {
  const compose = `services:
    cache: { image: "redis:7", ports: ["\${PORT:-6400}:6379"] }
    db: { image: postgres, environment: [POSTGRES_USER=app, POSTGRES_DB=shop] }`;
  const psql = 'psql -h localhost -U app shop -Atc';
  const config = configSchema.parse({
    setup: { services: ['redis', 'postgres', 'rabbitmq'], install: `${psql} 'create table t as select 7'` },
  });
  const environment = await environmentOf({ 'compose.yml': compose }, { command: 'true', driver, config });
  const ping = 'exec 3<>/dev/tcp/127.0.0.1/6400; echo PING >&3; head -c 5 <&3; echo';
  expect(await sh(await open(environment), `${ping}; ${psql} 'select * from t'`)).toBe('+PONG\n7');
  expect(environment.plan.differences).toContainEqual(expect.stringMatching(/rabbitmq.*not started/));
});
