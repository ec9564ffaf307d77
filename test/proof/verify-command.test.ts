import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { makeProject, patchOf, temporaryFolder } from '../support/folders.ts';

const { folder } = makeProject({ greeting: 'helo\n' });
const env = { ...process.env, AGENT_FIX_DATA_DIR: temporaryFolder(), AGENT_FIX_SANDBOX: 'bubblewrap' };

function verify(patch, input) {
  const args = ['verify', '--repo', folder, '--command', 'grep hello greeting', '--json', '--patch', patch];
  const { status, stdout } = spawnSync(process.execPath, ['dist/cli/main.js', ...args], { env, input });
  return { status, ...JSON.parse(stdout) };
}

test('a fix on standard input is verified', () => {
  const result = verify('-', patchOf(folder, { greeting: 'hello\n' }));
  expect(result).toMatchObject({ status: 0, verdict: 'verified' });
  expect(result.runs[0]).toMatchObject({ phase: 'before', command: 'grep hello greeting', exitCode: 1 });
});

test('an empty patch is refused, and a missing one is a wrong call', () => {
  expect(verify('-', '')).toMatchObject({ status: 1, verdict: 'refused', reasons: ['The patch changes nothing.'] });
  expect(verify('absent.diff')).toMatchObject({ status: 2, error: expect.stringContaining('absent.diff') });
});
