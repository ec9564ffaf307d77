import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';

function triage(args: string[], input = '') {
  return spawnSync(process.execPath, ['dist/cli/main.js', 'triage', ...args], {
    input,
    encoding: 'utf8',
  });
}

test('reads standard input, and exits 0 when it finds a cause', () => {
  const { status, stdout } = triage(['-', '--json'], '--- FAIL: TestSum (0.00s)\n');
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ kind: 'test', failingTests: ['TestSum'] });
});

test('exits 1 for an empty file, and says why', () => {
  expect(triage(['/dev/null'])).toMatchObject({ status: 1, stdout: 'Kind: unknown\nThe log is empty.\n' });
});

test.each([
  ['no-such.log', 'Cannot read no-such.log'],
  ['test', 'test is a folder'],
])('exits 2 for %s', (path, message) => {
  expect(triage([path])).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});
