import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { openLocalTask } from '../cli/check-options.ts';
import { openDriver } from '../cli/settings/sandbox.ts';
import { removeTree } from '../sandbox/bubblewrap/folder-layers.ts';
import { prepareEnvironment } from '../worker/replay/environment/prepare.ts';
import { median, timeMs } from './timing.ts';

const run = promisify(execFile);
const ROUNDS = 3;
const TEST_FILES = 24;
const WORKFLOW = '.github/workflows/ci.yml';
const JOB = `on: push
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - { uses: actions/setup-node@v4, with: { node-version: ${Number.parseInt(process.versions.node, 10)} } }
      - run: node --test
`;
/** It computes and writes files, since a sandbox could slow either. */
const TEST = `const fs = require('node:fs');
require('node:test')('works', () => {
  const folder = fs.mkdtempSync('out-');
  for (let file = 0; file < 500; file++) fs.writeFileSync(folder + '/' + file, 'x'.repeat(4096));
  for (let round = 0; round < 60; round++) JSON.parse(JSON.stringify(Array.from({ length: 20000 }, (_, n) => ({ n }))));
  fs.rmSync(folder, { recursive: true });
});
`;

async function makeProject(folder: string): Promise<void> {
  await mkdir(path.join(folder, path.dirname(WORKFLOW)), { recursive: true });
  await writeFile(path.join(folder, WORKFLOW), JOB);
  for (let file = 0; file < TEST_FILES; file++) await writeFile(path.join(folder, `${file}.test.js`), TEST);
  const identity = ['-c', 'user.name=Example', '-c', 'user.email=dev@example.com', '-c', 'commit.gpgsign=false'];
  for (const args of [['init'], ['add', '-A'], ['commit', '-m', 'Start']])
    await run('git', [...identity, ...args], { cwd: folder });
}

/** A whole job with its toolchain cached, from the start of its sandbox to its end, against its command on this machine. */
export async function benchJob(): Promise<{ job: number }> {
  const root = await mkdtemp(path.join(tmpdir(), 'agent-fix-bench-'));
  try {
    const repo = path.join(root, 'project');
    await makeProject(repo);
    const driver = await openDriver({ ...process.env, AGENT_FIX_DATA_DIR: path.join(root, 'data') });
    const local = await openLocalTask({ repo, workflow: WORKFLOW, job: 'test' });
    const environment = await prepareEnvironment({ driver, ...local });
    const ratios: number[] = [];
    for (let round = 0; round < ROUNDS; round++) {
      const bareMs = await timeMs(() => run(process.execPath, ['--test'], { cwd: repo }));
      const jobMs = await timeMs(async () => {
        const { exitCode, output } = await environment.runJob(environment.commit, { timeoutMs: 600_000 });
        if (exitCode !== 0) throw new Error(`The job failed: ${output}`);
      });
      ratios.push(jobMs / bareMs);
    }
    return { job: median(ratios) };
  } finally {
    await removeTree(root);
  }
}
