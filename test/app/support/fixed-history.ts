import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { temporaryFolder } from '../../support/folders.ts';

/** A repository whose one commit has the same id on every machine, which stored jobs can therefore name. */
export function fixedHistory() {
  const cwd = temporaryFolder();
  writeFileSync(path.join(cwd, 'sum.js'), 'export const sum = (a, b) => a - b;\n');
  const person = { NAME: 'maintainer', EMAIL: 'maintainer@example.com', DATE: '2026-01-01T00:00:00Z' };
  const variables = ['AUTHOR', 'COMMITTER'].flatMap((role) =>
    Object.entries(person).map(([name, value]) => [`GIT_${role}_${name}`, value]),
  );
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', ...Object.fromEntries(variables) };
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Start']])
    execFileSync('git', args, { cwd, env, stdio: 'ignore' });
  return cwd;
}
