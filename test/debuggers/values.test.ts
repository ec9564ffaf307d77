import { expect, test } from 'vitest';
import { createValuesTool } from '../../worker/agent/tools/debug-values.ts';
import { open } from '../runners/support.ts';
import { environmentOf } from '../support/environment.ts';

const PROGRAM = `const { Worker, isMainThread, workerData } = require('node:worker_threads');
function add(a) {
  return a + 1;
}
if (isMainThread) {
  for (let i = 0; i < 3000; i++) add(i);
  new Worker(__filename, { workerData: 'w' });
} else {
  console.log(workerData);
}
function unused() {
  return 0;
}
exports.unused = unused;
// No code is here.
exports.done = true;`;

test('one call gives values from each thread, lets a hot line go, and says what was never reached', async () => {
  const workspace = await open(await environmentOf({ 'a.js': PROGRAM }, { command: 'node a.js' }));
  const defaultStep = async () => workspace.environment.plan.steps.at(-1);
  const tool = createValuesTool({ workspace, defaultStep, timeoutMs: 60_000 });
  const at = [
    { line: 'a.js:3' },
    ...tool.shortForm('a.js:9 workerData; missing').at,
    { line: 'a.js:12' },
    { line: 'a.js:15' },
  ];
  const { output } = await tool.run({ at });
  expect(output).toMatch(/^a\.js:3 .*a = 0\n/);
  expect(output).toMatch(/a = 39\n(.*\n)*a\.js:9 .*workerData = .w.; missing = <.*not defined/);
  expect(output).toMatch(/a\.js:3 was reached 40 times.*a\.js:12 was never reached.*\[exit 0\]$/s);
  expect(output).toContain('a.js:15 has no code that can run, so line 16 was watched.');
  await expect(tool.run({ at: [{ line: 'a.js:3' }, { line: 'b.py:1' }] })).rejects.toThrow('one language');
});
