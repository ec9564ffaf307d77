import { describe, expect, test } from 'vitest';
import { readLimits } from '../../cli/settings/limits.ts';
import { configSchema, DEFAULT_CONFIG } from '../../src/domain/config.ts';
import { verifyPatch } from '../../worker/pipeline/verify.ts';
import { repositoryOf } from '../support/environment.ts';
import { commitFiles, makeProject, patchOf } from '../support/folders.ts';
import { startModelServer } from '../support/model-server.ts';
import { testDriver } from '../support/sandbox.ts';
import { FIX, LIB, LOWERS, NODE_TEST, nodeTests, projectOf, RAISES, TESTS } from './projects.ts';

const FIXED = LIB.replace(...FIX);
const PLAN_9 = ['runs on Plan 9', "assert.strictEqual(process.platform, 'plan9', 'EACCES: permission denied')"];
const NO_VAR = '! grep -nHw var lib.js';

function outcome(verdict, reason) {
  return { verdict, reasons: expect.arrayContaining([expect.stringMatching(reason)]) };
}

function workflow(jobs, on = 'push') {
  const planned = Object.entries(jobs).map(([name, runs]) => [
    name,
    { 'runs-on': 'ubuntu-latest', steps: [{ uses: 'actions/checkout@v4' }, ...runs.map((run) => ({ run }))] },
  ]);
  return JSON.stringify({ on, jobs: Object.fromEntries(planned) });
}

/** Makes a commit of each set of files, and verifies `edits` to the last. With `good`, CI was green at the first. */
async function verify([first, ...later], edits, { check, good, config } = {}) {
  const { folder, commit: start } = makeProject(first);
  const commit = later.reduce((_, files) => commitFiles(folder, files), start);
  const task = { repository: folder, commit, trusted: true, requested: true, goodCommit: good ? start : undefined };
  return verifyPatch(
    {
      task: { ...task, check: check ?? { kind: 'command', command: NODE_TEST } },
      repository: await repositoryOf({ folder, commit }),
      config: { ...DEFAULT_CONFIG, ...config },
      patch: patchOf(folder, edits),
    },
    { driver: await testDriver(), limits: readLimits({}) },
  );
}

describe('a failure that the patch leaves', () => {
  const history = [{ 'lib.js': LIB, [TESTS]: nodeTests(PLAN_9) }, { [TESTS]: nodeTests(PLAN_9, LOWERS) }];

  test('is not excused by what it says', async () => {
    expect(await verify(history, { 'lib.js': FIXED })).toMatchObject(
      outcome('refused', /incomplete.*"runs on Plan 9"/),
    );
  });

  test('is excused when it fails here at a commit where CI passed it, and the verdict says that the job is red', async () => {
    expect(await verify(history, { 'lib.js': FIXED }, { good: true })).toMatchObject({
      ...outcome('verified', /The job fails here only where the sandbox is at fault/),
      notChecked: expect.arrayContaining([expect.stringMatching(/"runs on Plan 9".*where CI passed the job/)]),
    });
  });

  test('is excused when it is refused a host, but not when only the patch makes it ask for one', async () => {
    const { baseUrl } = await startModelServer([{ body: 'A server that is on no list of allowed hosts.' }]);
    const ask = `require('child_process').spawnSync('curl', ['-sf', '--noproxy', '', '${baseUrl}'])`;
    const fetches = ['fetches', `assert.strictEqual(${ask}.status, 0)`];
    expect(await verify([{ 'lib.js': LIB, [TESTS]: nodeTests(LOWERS, fetches) }], { 'lib.js': FIXED })).toMatchObject({
      verdict: 'verified',
      notChecked: expect.arrayContaining([expect.stringMatching(/"fetches".*refuses access to 127.0.0.1:/)]),
    });
    expect((await verify(history, { 'lib.js': `${ask};\n${FIXED}` })).verdict).toBe('refused');
  });

  test('does not hide that the patch breaks a later command', async () => {
    const check = { kind: 'command', command: `${NODE_TEST} && ${NO_VAR}` };
    const proof = await verify(history, { 'lib.js': `var a;\n${FIXED}` }, { good: true, check });
    expect(proof).toMatchObject(outcome('refused', /breaks what passed before.*grep/));
  });

  test("needs review beside the patch's own test, also where it keeps the tests from running", async () => {
    const files = { 'lib.js': LIB, 'audit.sh': 'echo "error: $1 is unwell"; exit 1\n', [TESTS]: nodeTests(RAISES) };
    const check = { kind: 'command', command: `sh audit.sh first && ${NODE_TEST} && sh audit.sh last` };
    const edits = { 'lib.js': FIXED, [TESTS]: nodeTests(RAISES, LOWERS) };
    const reasons = [expect.stringContaining('audit.sh first'), expect.stringContaining('audit.sh last')];
    expect(await verify([files], edits, { check })).toMatchObject({ verdict: 'review', reasons });
    expect(await verify([files], edits, { check, good: true })).toMatchObject({
      verdict: 'verified',
      notChecked: reasons,
    });
  });
});

describe("CI's jobs", () => {
  const path = '.github/workflows/ci.yml';
  const check = { kind: 'workflow', path, job: 'test', event: 'push' };
  const files = { 'lib.js': LIB, [TESTS]: nodeTests(LOWERS) };

  test('a failure that an earlier one hid is named', async () => {
    const red = { ...files, 'lib.js': `var a;\n${LIB}`, [path]: workflow({ test: [NO_VAR, NODE_TEST] }) };
    expect(await verify([red], { 'lib.js': LIB }, { check })).toMatchObject(outcome('refused', /"lowers".*had hidden/));
  });

  test('another job that the change starts has to pass too', async () => {
    const both = { ...files, [path]: workflow({ test: [NODE_TEST], lint: [NO_VAR] }) };
    expect(await verify([both], { 'lib.js': `var a;\n${FIXED}` }, { check })).toMatchObject(
      outcome('refused', /^In the job "lint": The patch breaks/),
    );
    expect(await verify([both], { 'lib.js': FIXED }, { check })).toMatchObject(
      outcome('verified', /1 other CI job passed/),
    );
  });

  test('the job that runs the new test takes the lead, where it was not the one chosen', async () => {
    const monorepo = {
      'lib.js': LIB,
      [TESTS]: nodeTests(RAISES),
      'web/a.test.js': "require('node:test')('renders', () => {});\n",
      [path]: workflow({ test: ['node --test web/a.test.js'], core: [`node --test ${TESTS}`] }),
    };
    expect(await verify([monorepo], { 'lib.js': FIXED, [TESTS]: nodeTests(RAISES, LOWERS) }, { check })).toMatchObject({
      ...outcome('verified', /^"lowers" failed without.*1 other CI job passed/),
      tests: [{ name: 'lowers', target: true }],
    });
  });

  test('a job for which no time is left is listed', async () => {
    const otherJobs = async () => [
      { name: 'slow', setUp: (signal) => new Promise((_, reject) => signal.addEventListener('abort', reject)) },
    ];
    const proof = await projectOf({ word: 'helo\n' }, 'grep hello word').prove(
      { word: 'hello\n' },
      { otherJobs, otherJobsMs: 50 },
    );
    expect(proof.notChecked).toContain('The job "slow" was not run. There was no time left.');
  });

  test("the repository's own limit ends a verification", async () => {
    const options = { check: { kind: 'command', command: 'sleep 100' }, config: { limits: { minutes: 0.02 } } };
    expect(await verify([files], { 'lib.js': FIXED }, options)).toMatchObject(
      outcome('review', /Nothing was proven.*limit/),
    );
  });
});

test('taking back the commit that broke the job is said first', async () => {
  const history = [{ 'lib.js': FIXED, [TESTS]: nodeTests(LOWERS) }, { 'lib.js': LIB }];
  expect(await verify(history, { 'lib.js': FIXED })).toMatchObject({
    verdict: 'review',
    reasons: [expect.stringMatching(/^The patch undoes commit \w+: it takes back its whole change to lib.js/)],
  });
});

describe('experiments', () => {
  const guard = "  if (low > high) throw new RangeError('no room');\n";
  const guarded = LIB.replace('{\n', `{\n${guard}`);
  const refuses = ['refuses', 'assert.throws(() => lib.clamp(1, 5, 2))'];

  test('a guard that goes with the fix, and that no test needs gone, is named', async () => {
    const project = projectOf({ 'lib.js': guarded, [TESTS]: nodeTests(LOWERS) }, NODE_TEST);
    expect(await project.prove({ 'lib.js': FIXED })).toMatchObject({
      ...outcome('review', /removes the guard "if \(low > high\).*at lib.js:2/),
      topics: ['unneeded edit'],
    });
  });

  test('one whose case a test covers, and that still holds, was only redundant', async () => {
    const project = projectOf({ 'lib.js': guarded, [TESTS]: nodeTests(LOWERS, refuses) }, NODE_TEST);
    const rewritten = FIXED.replace('{\n', '{\n  new Array(high - low);\n');
    expect((await project.prove({ 'lib.js': rewritten })).verdict).toBe('verified');
  });

  test('a fix that only waits fails without the wait', async () => {
    const lib =
      'let done;\nexports.start = () => { setTimeout(() => { done = true; }, 150); };\nexports.close = async () => done;\n';
    const tests = nodeTests().concat(
      "test('closes', async () => {\n  lib.start();\n  assert.strictEqual(await lib.close(), true);\n});\n",
    );
    const project = projectOf({ 'lib.js': lib, [TESTS]: tests }, NODE_TEST);
    expect(
      await project.prove({
        'lib.js': [
          '=> done;',
          '=> { await sleep(200); return done; };\nconst sleep = require("timers/promises").setTimeout;',
        ],
      }),
    ).toMatchObject(outcome('review', /may only wait/));
  });
});

test('an experiment on which the install fails is not held against the patch', async () => {
  const install = `mkdir -p dist && cp lib.js dist && ${NODE_TEST}`;
  const files = { '.gitignore': 'dist\n', 'lib.js': LIB, [TESTS]: nodeTests(RAISES) };
  const project = projectOf(files, NODE_TEST, configSchema.parse({ setup: { install } }));
  const environment = await project.open();
  const before = await environment.runJob(environment.commit, { timeoutMs: 120_000 });
  const proof = await project.prove({ 'lib.js': FIX, [TESTS]: nodeTests(RAISES, LOWERS) }, { before });
  expect(proof.runs).toContainEqual(expect.objectContaining({ phase: 'new tests, old source', command: install }));
  expect(proof.verdict).toBe('review');
  expect(proof.reasons.join()).not.toContain('no longer installs');
});
