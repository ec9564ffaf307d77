import { spawnSync } from 'node:child_process';
import { packageFile } from '../src/domain/package-file.ts';
import { medianMs } from './timing.ts';

const SMALL_LOG = 'not ok 1 - adds\n  error: Expected 3, got -1\n##[error]Process completed with exit code 1.\n';

function startMs(...args: string[]): Promise<number> {
  return medianMs(() => spawnSync(process.execPath, args, { input: SMALL_LOG }));
}

/** In units of a bare `node` start. */
export async function benchStartUp(): Promise<{ help: number; triage: number }> {
  const command = packageFile('dist/cli/main.js');
  const bare = await startMs('-e', '');
  return { help: (await startMs(command, '--help')) / bare, triage: (await startMs(command, 'triage', '-')) / bare };
}
