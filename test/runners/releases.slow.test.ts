import { expect, test } from 'vitest';
import { DEFAULT_CONFIG } from '../../src/domain/config.ts';
import { runCheck } from '../../worker/observe/runners/run-check.ts';
import { environmentOf } from '../support/environment.ts';
import { allowPackageInstalls } from '../support/loopback-only.ts';
import { expectToRunAlone, open, statuses, timeoutMs } from './support.ts';

allowPackageInstalls();

const pair = (test) => `${test}('good', () => {}); ${test}('bad', () => { throw new Error('wrong sum'); });`;
const PYTHON =
  "import unittest\nclass T(unittest.TestCase):\n  def test_good(self): pass\n  def test_bad(self): self.fail('wrong sum')\n";
const PROJECTS = {
  'node --test': { 'a.test.js': pair("require('node:test')") },
  'bun test': {
    'a.test.js': `import { describe, test } from 'bun:test'; describe('a', () => describe('b', () => { ${pair('test')} }));`,
  },
  'deno test': { 'a.test.js': pair('Deno.test') },
  'python -m pytest': { 'test_a.py': PYTHON },
  'python -m unittest': { 'test_a.py': PYTHON },
  'go test ./...': {
    'go.mod': 'module a\ngo 1.16',
    'a_test.go':
      'package a\nimport "testing"\nfunc Test_good(t *testing.T) {}\nfunc Test_bad(t *testing.T) { t.Fatal("wrong sum") }',
  },
  'cargo test': {
    'Cargo.toml': '[package]\nname = "a"\nversion = "0.1.0"\n[lib]\ndoctest = false',
    'src/lib.rs': '#[test] fn good() {}\n#[test] fn bad() { panic!("wrong sum") }',
  },
};

// The other tests use the versions of GitHub's image.
test.each([
  ['node --test', { node: '18' }],
  ['node --test', { node: 'latest' }],
  ['bun test', { bun: '1.2.0' }],
  ['bun test', { bun: 'latest' }],
  ['deno test', { deno: '1.46' }],
  ['deno test', { deno: 'latest' }],
  ['python -m pytest', { python: '3.6' }],
  ['python -m pytest', { python: 'latest' }],
  // The first release that can pick tests by name.
  ['python -m unittest', { python: '3.7' }],
  ['python -m unittest', { python: 'latest' }],
  ['go test ./...', { go: '1.17' }],
  ['go test ./...', { go: 'stable' }],
  ['cargo test', { rust: '1.63' }],
])('%s reports each test with %j', async (command, toolchains) => {
  const config = { ...DEFAULT_CONFIG, setup: { ...DEFAULT_CONFIG.setup, toolchains } };
  const workspace = await open(await environmentOf(PROJECTS[command], { command, config }));
  const run = await runCheck(workspace, { timeoutMs });
  const byLastWord = Object.entries(statuses(run)).map(([name, status]) => [/(good|bad)$/.exec(name)?.[0], status]);
  expect(Object.fromEntries(byLastWord), run.output).toEqual({ good: 'passed', bad: 'failed' });
  const failed = run.tests.find(({ status }) => status === 'failed');
  expect(failed.message).toContain('wrong sum');
  await expectToRunAlone({ workspace, run }, failed.name);
});
