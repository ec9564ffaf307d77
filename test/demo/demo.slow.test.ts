import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../support/folders.ts';

test('the demo opens verified pull requests, says that it is scripted, and leaves nothing behind', async () => {
  const [out, scratch] = [temporaryFolder(), temporaryFolder()];
  const env = { ...process.env, TMPDIR: scratch, AGENT_FIX_SANDBOX: 'bubblewrap' };
  const args = ['dist/cli/main.js', 'demo', '--scripted', '--out', out];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args, { env });

  expect(stderr).toContain('scripted recording');
  expect(stdout).toMatch(/^labelled-issue +verified +acme\/invoices#2 /m);
  expect(stdout).toMatch(/^red-run +verified +acme\/durations#1 /m);
  expect(stdout).toMatch(/^rerun +verified +acme\/invoices#2 /m);
  expect(stdout).toMatch(/^format-check +verified .*\(0 model calls\)/m);
  const bodyOf = (scenario) => readFileSync(path.join(out, `${scenario}.md`), 'utf8');
  expect(bodyOf('dependency-update')).toMatch(
    /updates `js-yaml` from `3.14.1` to `4.1.0`.*`src\/write.js` \(\+1 −1\)/s,
  );
  expect(readFileSync(path.join(out, 'dependency-update.html'), 'utf8')).toMatch(
    /Its release notes gained.*Imported in: src\/read.js, src\/write.js.*safeDump/s,
  );
  expect(bodyOf('red-run')).toMatch(/Observed: `\[\('250', 'm'\)]`/);
  for (const scenario of ['labelled-issue', 'red-run', 'rerun'])
    expect(bodyOf(scenario)).toMatch(/Further tests.*pass with the patch/);
  expect(readdirSync(out)).toHaveLength(10);
  expect(readdirSync(scratch).filter((name) => /^agent-fix-(demo|github)-/.test(name))).toEqual([]);
}, 600_000);
