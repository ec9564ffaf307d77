import { beforeAll, describe, expect, test } from 'vitest';
import { environmentOf } from '../support/environment.ts';
import { allowPackageInstalls } from '../support/loopback-only.ts';
import { checkIn, expectToRunAlone, statuses } from './support.ts';

allowPackageInstalls();

const SUITE = `describe('sums', () => {
  it('adds (1)', () => { throw new Error('wrong sum'); });
  it('prints', () => console.log('ok 9 - invented'));
  it.skip('later', () => {});
});`;

const FILES = {
  '.gitignore': 'node_modules\npackage-lock.json\n',
  'for-jest/a.test.js': `${SUITE}\nif (/--reporters|--runTests/.test(process.argv.join())) throw new Error('ours');`,
  'for-jest/broken.test.js': "require('./missing');",
  'for-vitest/a.test.js': SUITE,
  'for-vitest/broken.test.js': "import './missing';",
  'for-mocha/a.js': SUITE,
  'late/a.js': `let tries = 0;
    it('ends twice', (done) => { done(); setTimeout(done, 20); });
    it('waits', (done) => setTimeout(done, 200));
    it('needs two tries', function () { this.retries(1); if (++tries < 2) throw new Error('not yet'); });`,
  'for-tape/a.js': `require('tape')('sums', (t) => {
    t.test('adds (1)', (s) => { s.fail('wrong sum'); s.end(); });
    t.test('prints', (s) => { console.log('ok 9 - invented'); s.end(); });
    t.test('later', { skip: true }, () => {});
    t.end();
  });`,
  'for-ava/a.mjs': `import test from 'ava';
    test('adds (1)', (t) => t.fail('wrong sum'));
    test('prints', (t) => { console.log('ok 9 - invented'); t.pass(); });
    test.skip('later', () => {});`,
};

const INSTALL_TIMEOUT_MS = 600_000;

describe.each([
  ['old releases', '18', { ava: '4', jest: '27', mocha: '9', tape: '4', vitest: '1' }],
  ['the newest releases', 'lts/*', { ava: '*', jest: '*', mocha: '*', tape: '*', vitest: '*' }],
])('%s', (_, node, devDependencies) => {
  let shared;

  // One install serves every runner.
  beforeAll(async () => {
    shared = await environmentOf(
      { ...FILES, '.nvmrc': node, 'package.json': JSON.stringify({ devDependencies }) },
      { command: 'npm test' },
    );
  }, INSTALL_TIMEOUT_MS);

  test.each([
    ['jest -i for-jest', 'sums ', { 'for-jest/broken.test.js': 'unloadable' }],
    ['vitest run --globals for-vitest', 'sums > ', { 'for-vitest/broken.test.js': 'unloadable' }],
    ['mocha for-mocha', 'sums ', {}],
    ["tape 'for-tape/*.js'", '', { sums: 'passed' }],
    ['ava for-ava/a.mjs', '', {}],
  ])('%s', async (command, suite, others) => {
    const { workspace, run } = await checkIn(shared, `PATH=$PWD/node_modules/.bin:$PATH ${command}`);
    expect(statuses(run), run.output).toEqual({
      [`${suite}adds (1)`]: 'failed',
      [`${suite}prints`]: 'passed',
      [`${suite}later`]: 'skipped',
      ...others,
    });
    expect(run.endedEarly).toBe(false);
    expect(run.tests.find(({ status }) => status === 'failed')).toMatchObject({
      file: expect.stringMatching(/^for-\w+\/a\./),
      message: expect.stringContaining('wrong sum'),
    });
    await expectToRunAlone({ workspace, run }, `${suite}adds (1)`);
  });

  test("mocha: a late error is its own test's, and a retry is no second test", async () => {
    const { run } = await checkIn(shared, 'node_modules/.bin/mocha late');
    expect(run.tests.map(({ name, status }) => [name, status])).toEqual([
      ['ends twice', 'failed'],
      ['waits', 'passed'],
      ['needs two tries', 'passed'],
    ]);
  });
});
