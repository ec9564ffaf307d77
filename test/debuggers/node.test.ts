import { describe, expect, test } from 'vitest';
import { testDrivers } from '../support/sandbox.ts';
import { consoleOn, debugProject } from './support.ts';

const PLAIN = {
  'package.json': '{"scripts": {"test": "node --test"}}',
  'sum.js': `function check(value) {
  if (value < 0) throw new RangeError('negative');
  return value;
}
exports.sum = (items) => {
  let total = 1;
  for (const item of items) {
    total += check(item.size);
  }
  return total;
};
`,
  'sum.test.js': `const assert = require('node:assert');
const { sum } = require('./sum.js');
require('node:test')('sums', () => {
  assert.throws(() => sum([{ size: -1 }]));
  const found = sum([{ size: 2, tags: ['a'] }, { size: 3 }]);
  assert.equal(found, 5);
});
`,
};

describe.each(await testDrivers())('in $name', (driver) => {
  test('steps through a child of node:test behind npm, and stops at the failure but not at an expected throw', async () => {
    const { debug } = await debugProject(PLAIN, 'if command -v npm; then npm test; else node --test; fi', driver);
    const stop = await debug({
      break: ['sum.js:8 if item.size === 2'],
      action: 'run',
      print: ['items.length', 'nope'],
    });
    expect(stop).toContain('at sum.js:8');
    expect(stop).toContain('item = {size: 2, tags: ["a"]}');
    expect(stop).toContain('items.length = 2\nnope: ReferenceError');
    expect(await debug('step')).toContain('in check at sum.js:2');
    expect(await debug('out')).toMatch(/at sum\.js:[78]/);
    expect(await debug('continue')).toMatch(/AssertionError.*at sum\.test\.js:6.*found = 6/s);
    expect(await debug('continue')).toContain('exit status 1');
    expect(await debug({ clear: 'all', exceptions: 'all', action: 'run' })).toContain('RangeError: negative');
  });
});

test('pauses a worker thread that hangs', async () => {
  const files = {
    'main.mjs': "import { Worker } from 'node:worker_threads';\nnew Worker('./spin.mjs');\n",
    'spin.mjs': 'function spin(turns) {\n  for (;;) turns++;\n}\nspin(0);\n',
  };
  const { workspace } = await debugProject(files, 'true');
  const { debug } = consoleOn(workspace, 'node main.mjs', 1500);
  let output = await debug('run');
  for (let tries = 0; tries < 20 && !output.includes('In spin'); tries++) output = await debug('continue');
  expect(output).toMatch(/Still running.*worker thread 1.*In spin at spin\.mjs:2.*turns = \d+/s);
});

test('starts a process that begins to wait only after the debugger has told it to run', async () => {
  const files = {
    'busy.cjs': `const inspector = require('node:inspector');
const wait = inspector.waitForDebugger;
inspector.waitForDebugger = () => {
  for (const end = Date.now() + 2000; Date.now() < end; );
  wait();
};
`,
    'main.cjs': 'process.exitCode = 7;\n',
  };
  const { workspace } = await debugProject(files, 'true');
  const { debug } = consoleOn(workspace, 'NODE_OPTIONS="--require ./busy.cjs $NODE_OPTIONS" node main.cjs', 30_000);
  expect(await debug('run')).toMatch(/exit.* 7/);
});
