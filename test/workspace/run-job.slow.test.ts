import { execFileSync } from 'node:child_process';
import { beforeAll, expect, it } from 'vitest';
import { removeEnvironments } from '../../worker/replay/environment/layer.ts';
import { mirrorsOf, projectOf, WORKFLOW } from '../ci/workflows.ts';
import { environmentOf, repositoryOf } from '../support/environment.ts';
import { commitFiles, git } from '../support/folders.ts';
import { testDriver } from '../support/sandbox.ts';
import { open, sh } from './support.ts';

const LIMIT = { timeoutMs: 120_000 };
const check = { kind: 'workflow', path: WORKFLOW, job: 'test', event: 'push' };
let driver;
beforeAll(async () => {
  driver = await testDriver();
});

function jobOf(steps, more = '') {
  return { [WORKFLOW]: `on: push\njobs:\n  test:\n    steps:${steps.replaceAll('\n', '\n    ')}\n${more}` };
}

function setUp(files, options = {}) {
  return environmentOf(projectOf(files), { driver, ...options, task: { check, ...options.task } });
}

function outcomes(run) {
  return run.steps.map(({ name, outcome }) => `${name}: ${outcome}`);
}

it('runs JavaScript and composite actions, and decides conditions as the job goes', async () => {
  const repositories = mirrorsOf({
    'acme/js': {
      'action.yml': 'inputs: { my-word: { default: none } }\nruns: { using: node20, main: main.js }',
      'main.js': `const { appendFileSync } = require('fs');
        appendFileSync(process.env.GITHUB_OUTPUT, 'loud=' + process.env['INPUT_MY-WORD'].toUpperCase());
        appendFileSync(process.env.GITHUB_ENV, 'MODE=changed');`,
    },
    'acme/both': {
      'say.sh': 'echo "::set-output name=said::$1"',
      'action.yml': `
outputs: { said: { value: '<[ steps.say.outputs.said ]>' } }
runs:
  using: composite
  steps:
    - { name: js, id: js, uses: acme/js@v1, with: { my-word: '<[ inputs.word ]>' } }
    - { name: say, id: say, shell: sh, run: 'sh $GITHUB_ACTION_PATH/say.sh <[ steps.js.outputs.loud ]>' }`,
    },
    'acme/broken': {
      'action.yml': `runs: { using: composite, steps: [{ name: break, run: 'false', shell: sh }, { name: rest, run: 'true', shell: sh }] }`,
    },
  });
  const files = jobOf(
    `
- { id: both, uses: acme/both@v1, with: { word: hi } }
- { id: broken, uses: acme/broken@v1, continue-on-error: true }
- { name: serve, run: 'sleep 300 & echo $! > ~/pid' }
- { name: absent, if: "hashFiles('*.none')", run: 'true' }
- name: test
  if: hashFiles('*.txt') != '' && env.MODE == 'changed'
  run: kill -0 $(cat ~/pid) && echo <[ steps.both.outputs.said ]> <[ steps.broken.outcome ]> $(jq -r .ref,.sender.type $GITHUB_EVENT_PATH) && exit 3
- { name: later, run: 'true' }
- { name: on failure, if: failure(), run: 'true' }
- { name: slow, if: always(), run: sleep 30, timeout-minutes: 0.01 }`,
    '    env: { MODE: first }',
  );
  const lines = [];
  const environment = await setUp({ ...files, 'a.txt': '' }, { repositories, onProgress: (line) => lines.push(line) });
  const run = await environment.runJob(environment.commit, LIMIT);
  expect(outcomes(run)).toEqual([
    ...['js: success', 'say: success', 'break: failure', 'rest: skipped', 'serve: success', 'absent: skipped'],
    ...['test: failure', 'later: skipped', 'on failure: success', 'slow: failure'],
  ]);
  expect(run).toMatchObject({ exitCode: 3, output: 'HI failure refs/heads/main User\n', failedStep: { name: 'test' } });
  expect(lines.at(-1)).toMatch(/^Step 10 of 10, slow: reached its limit on time after/);
});

it("gives an action that insists on the runner's cache service an empty one", async () => {
  const main = `const cache = process.env.ACTIONS_CACHE_URL + '_apis/artifactcache/';
    const found = await fetch(cache + 'cache?keys=a&version=1');
    const reserved = await fetch(cache + 'caches', { method: 'POST', body: '{}' });
    console.log(found.status, (await reserved.json()).cacheId);
    process.exitCode = 7;`;
  const repositories = mirrorsOf({
    'acme/cached': { 'action.yml': 'runs: { using: node20, main: main.mjs }', 'main.mjs': main },
  });
  const environment = await setUp(jobOf('\n- uses: acme/cached@v1'), { repositories });
  const run = await environment.runJob(environment.commit, LIMIT);
  expect(run).toMatchObject({ exitCode: 7, output: expect.stringMatching(/^204 1$/m) });
});

it("judges tests that the proxy's variables upset by a run without them, and no others", async () => {
  const suite = (body) => `require('node:test')('finds no proxy', () => require('node:assert').ok(${body}));`;
  const environment = await setUp({ ...jobOf('\n- run: node --test'), 'a.test.js': suite('!process.env.https_proxy') });
  const run = await environment.runJob(environment.commit, LIMIT);
  expect(run).toMatchObject({ exitCode: 0, output: expect.stringContaining("again without its proxy's variables") });
  const failsOnce = `(() => { const was = fs.existsSync('ran'); fs.writeFileSync('ran', ''); return was; })()`;
  const skipsWithout = `require('node:test')('other', { skip: !process.env.https_proxy }, () => JSON.parse(''));`;
  for (const text of [
    suite('false'),
    `const fs = require('node:fs'); ${suite(failsOnce)}`,
    suite('!process.env.https_proxy') + skipsWithout,
  ]) {
    const broken = await environment.repository.withFiles(environment.commit, { 'a.test.js': text });
    expect((await environment.runJob(broken, LIMIT)).exitCode).toBe(1);
  }
});

it('names an action that cannot work here, and passes over it only if it is not the check', async () => {
  const action =
    'runs: { using: composite, steps: [{ run: "git ls-remote https://github.com/acme/private", shell: sh }] }';
  const repositories = mirrorsOf({ 'acme/report': { 'action.yml': action } });
  const beside = await setUp(jobOf('\n- run: node --test\n- uses: acme/report@v1'), { repositories });
  const run = await beside.runJob(beside.commit, LIMIT);
  expect(run).toMatchObject({ exitCode: 0, steps: [{ outcome: 'success' }, { outcome: 'unreplayable' }] });
  expect(run.differences.join()).toMatch(/not replayed: It was refused access to .*acme\/private/);
  const alone = await setUp(jobOf('\n- uses: acme/report@v1'), { repositories });
  expect((await alone.runJob(alone.commit, LIMIT)).failedStep?.obstacle).toContain('refused');
  await expect(setUp(jobOf('\n- uses: acme/absent@v1'), { repositories })).rejects.toThrow(/could not be fetched/);
});

it('keeps nothing that a step made from the files of another tree', async () => {
  const environment = await setUp({
    ...jobOf(
      `
- { name: Install, run: 'mkdir ~/once && sh ./install.sh' }
- { name: Build, run: 'mkdir -p dist && cp src/* dist/' }
- { name: Test, run: 'node --test && test "$(cat made.txt)" = "$(cat source.txt)" && test -e dist/a' }`,
    ),
    'install.sh': 'cp source.txt made.txt',
    '.gitignore': 'dist\nmade.txt\n',
    'source.txt': 'one',
    'src/a': '',
  });
  const { repository, commit } = environment;
  expect(environment.plan.steps[0].phase).toBe('install');
  const edited = await repository.withFiles(commit, { 'source.txt': 'two' });
  expect((await environment.runJob(edited, LIMIT)).exitCode).toBe(0);
  expect(await sh(await open(environment, edited), 'cat made.txt')).toBe('two');
  const renamed = await repository.withFiles(commit, { 'src/a': null, 'src/b': '' });
  expect((await environment.runJob(renamed, LIMIT)).failedStep?.name).toBe('Test');
});

it("takes a needed job's artifact from the real run, and makes it again for a patch", async () => {
  const files = jobOf(
    `
- { uses: actions/download-artifact@v4, with: { name: built, path: in } }
- run: echo test $(cat in/*) <[ needs.pack.outputs.size ]>`,
    `    needs: pack
  pack:
    outputs: { size: '<[ steps.make.outputs.size ]>' }
    steps:
      - { id: make, run: 'mkdir out; cp a.txt out; echo size=$((1+2)) >> $GITHUB_OUTPUT' }
      - { uses: actions/upload-artifact@v4, with: { name: built, path: out } }`,
  );
  const real = projectOf({ 'a.txt': 'real' });
  const zip = execFileSync('git', ['archive', '--format=zip', 'HEAD'], { cwd: real.folder });
  const artifacts = { names: async () => ['built'], download: async () => zip };
  const environment = await setUp({ ...files, 'a.txt': 'base' }, { artifacts });
  expect((await environment.runJob(environment.commit, LIMIT)).output).toBe('test real 3\n');
  const patched = await environment.repository.withFiles(environment.commit, { 'a.txt': 'patched' });
  expect((await environment.runJob(patched, LIMIT)).output).toBe('test patched 3\n');
});

it('shows branches as origin/*, none of them past the commit, and forgets a repository when asked', async () => {
  const { folder, commit: first } = projectOf({ 'a.txt': '1' });
  git(folder, 'branch', 'stable');
  const commit = commitFiles(folder, { 'a.txt': '2' });
  commitFiles(folder, { 'a.txt': 'future' });
  git(folder, 'branch', 'next');
  const repository = await repositoryOf({ folder, commit });
  await repository.git(['fetch', folder, '+refs/heads/*:refs/heads/*']);
  const options = { driver, repository, command: 'true', task: { repositoryId: 5 } };
  const workspace = await open(await environmentOf({ folder, commit }, options));
  expect(await sh(workspace, 'git fetch -q origin; git rev-parse origin/stable origin/next')).toBe(
    `${first}\n${commit}`,
  );
  await workspace.close();
  await removeEnvironments(driver, { repository: 'renamed/since', repositoryId: 5 });
  expect((await environmentOf({ folder, commit }, options)).cached).toBe(false);
});

it.each([
  ['expr 1 > /dev/null', 'success', 1],
  ['expr 0 > /dev/null', 'failure', 1],
  ['expr 1 > /dev/null; echo more >> a.txt', 'success', 2],
])('goes on from the build that made the environment, where it can: %s', async (ending, outcome, builds) => {
  const files = jobOf(`
- { name: build, run: 'echo WORD=hi >> $GITHUB_ENV; echo made > out; ${ending}' }
- { name: test, if: always(), run: sh test.sh }`);
  const lines = [];
  const environment = await setUp(
    { ...files, 'a.txt': '', 'test.sh': 'cat out a.txt; echo $WORD; exit 1' },
    { onProgress: (line) => lines.push(line) },
  );
  expect(environment.plan.steps.map(({ phase }) => phase)).toEqual(['build', 'check']);
  const buildsSoFar = () => lines.filter((line) => line.endsWith(', build')).length;
  const run = await environment.runJob(environment.commit, LIMIT);
  expect(outcomes(run)).toEqual([`build: ${outcome}`, 'test: failure']);
  expect(run.steps[1].output).toBe(builds === 1 ? 'made\nhi\n' : 'made\nmore\nhi\n');
  expect(buildsSoFar()).toBe(builds);
  await environment.runJob(environment.commit, LIMIT);
  expect(buildsSoFar()).toBe(builds + 1);
});

it("names the sandbox's limit that stopped a step", async () => {
  const files = { ...jobOf('\n- run: python3 test.py'), 'test.py': 'import time\nkept = b"x" * 2**29\ntime.sleep(30)' };
  const environment = await setUp(files, { driver: await testDriver({ AGENT_FIX_SANDBOX_MEMORY_MB: '300' }) });
  const { failedStep } = await environment.runJob(environment.commit, LIMIT);
  expect(failedStep.obstacle).toContain('limit on memory');
});

it('restores the cache that a needed job fills, when the job cannot fill it itself', async () => {
  const files = jobOf(
    `
- { id: cache, uses: actions/cache@v4, with: { path: env, key: k, fail-on-cache-miss: true } }
- run: echo test $(cat env/link) <[ steps.cache.outputs.cache-hit ]>`,
    `    needs: prepare
  prepare:
    steps:
      - { id: cache, uses: actions/cache@v4, with: { path: env, key: k } }
      - { if: "steps.cache.outputs.cache-hit != 'true'", run: 'mkdir env; cp a.txt env; ln -s a.txt env/link' }`,
  );
  const environment = await setUp({ ...files, 'a.txt': 'base' });
  expect((await environment.runJob(environment.commit, LIMIT)).output).toBe('test base true\n');
  const patched = await environment.repository.withFiles(environment.commit, { 'a.txt': 'patched' });
  expect((await environment.runJob(patched, LIMIT)).output).toBe('test patched true\n');
});
