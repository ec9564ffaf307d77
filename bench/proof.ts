import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { openLocalTask } from '../cli/check-options.ts';
import { openDriver } from '../cli/settings/sandbox.ts';
import { removeTree } from '../sandbox/bubblewrap/folder-layers.ts';
import { verifyPatch } from '../worker/pipeline/verify.ts';
import { prepareEnvironment } from '../worker/replay/environment/prepare.ts';
import type { Environment } from '../worker/replay/environment/workspace.ts';
import { timeMs } from './timing.ts';

const SLOW_TESTS = 20;
const SUITE = `const { test } = require('node:test');
const assert = require('node:assert');
const { setTimeout } = require('node:timers/promises');
const { double } = require('./double.js');

test('doubles', () => {
  assert.strictEqual(double(3), 6);
});

for (let index = 0; index < ${SLOW_TESTS}; index++) test(\`waits \${index}\`, () => setTimeout(1000));
`;
const ADDED_TEST = `
test('keeps the sign', () => {
  assert.strictEqual(double(-1), -2);
});
`;

/** Commits a suite with one quick failing test, and returns a fix that also adds a test. */
export function makeSlowProject(folder: string): string {
  const identity = ['-c', 'user.name=Example', '-c', 'user.email=dev@example.com', '-c', 'commit.gpgsign=false'];
  const git = (...args: string[]): string => execFileSync('git', [...identity, ...args], { cwd: folder }).toString();
  mkdirSync(folder);
  writeFileSync(path.join(folder, 'double.js'), 'exports.double = (value) => value + 2;\n');
  writeFileSync(path.join(folder, 'double.test.js'), SUITE);
  git('init', '-q');
  git('add', '-A');
  git('commit', '-qm', 'Start');
  writeFileSync(path.join(folder, 'double.js'), 'exports.double = (value) => value * 2;\n');
  appendFileSync(path.join(folder, 'double.test.js'), ADDED_TEST);
  const patch = git('diff');
  git('reset', '-q', '--hard');
  return patch;
}

async function timeBareRun(environment: Environment): Promise<number> {
  const workspace = await environment.open();
  try {
    return await timeMs(() =>
      workspace.sandbox.run({ argv: ['node', '--test'], env: workspace.env, timeoutMs: 120_000 }),
    );
  } finally {
    await workspace.close();
  }
}

/** The time of a whole proof, with its set-up, divided by that of two bare runs of a suite that takes 20 s. */
export async function proofCostRatio(): Promise<number> {
  const root = mkdtempSync(path.join(tmpdir(), 'agent-fix-bench-'));
  try {
    const patch = makeSlowProject(path.join(root, 'project'));
    const local = await openLocalTask({ repo: path.join(root, 'project'), command: 'node --test' });
    const driver = await openDriver({ ...process.env, AGENT_FIX_DATA_DIR: path.join(root, 'data') });
    const environment = await prepareEnvironment({ driver, ...local });
    const bareMs = await timeBareRun(environment).finally(() => environment.dispose());
    const proofMs = await timeMs(async () => {
      const { verdict, reasons } = await verifyPatch({ ...local, patch }, { driver, limits: local.limits });
      if (verdict !== 'verified') throw new Error(`The fix was not verified: ${reasons.join(' ')}`);
    });
    return proofMs / (2 * bareMs);
  } finally {
    await removeTree(root);
  }
}
