import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { allowPackageInstalls } from '../support/loopback-only.ts';
import { testDrivers } from '../support/sandbox.ts';
import { consoleOn, debugProject, workspaceOf } from './support.ts';

allowPackageInstalls();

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

describe('TypeScript', () => {
  const body = `test('prices', async () => {
  const found: number = price({ cents: 250, count: 2 });
  expect(found).toBe(5);
});
`;
  const devDependencies = {
    vitest: '3.2.4',
    vite: '6.3.5',
    jest: '29.7.0',
    '@babel/preset-typescript': '7.27.1',
    tsx: '4.20.3',
  };
  const files = {
    '.gitignore': 'node_modules\n',
    'package.json': JSON.stringify({
      devDependencies,
      babel: { presets: ['@babel/preset-typescript'], plugins: ['@babel/plugin-transform-modules-commonjs'] },
    }),
    'src/price.ts': `interface Order {
  cents: number;
  count: number;
}

export function price(order: Order): number {
  const each: number = Math.round(order.cents / 100);
  return each * order.count;
}
`,
    'price.test.ts': `import { price } from './src/price';\n\n${body}`,
    'main.ts':
      "import assert from 'node:assert';\nimport { price } from './src/price';\n\nconst found: number = price({ cents: 250, count: 2 });\nassert.equal(found, 5);\n",
  };
  let workspace;
  beforeAll(async () => {
    workspace = await workspaceOf(files, 'npx jest');
  });
  afterAll(() => workspace?.close());

  test.each([
    ['npx vitest run --globals', 'price.test.ts'],
    ['npx vitest run --globals --pool=threads', 'price.test.ts'],
    ['npx jest', 'price.test.ts'],
    ['npx tsx main.ts', 'main.ts'],
  ])('is debugged in its own lines under %s', async (command, file) => {
    const { debug } = consoleOn(workspace, command);
    const stop = await debug({ break: ['src/price.ts:7 if order.count > 1'], action: 'run' });
    expect(stop).toContain('Breakpoint in price at src/price.ts:7');
    expect(stop).toContain(`at ${file}:4`);
    expect(await debug('next')).toMatch(/src\/price\.ts:8.*each = 3/s);
    expect(await debug('continue')).toMatch(new RegExp(`Exception.* at ${file}:5.*found = 6`, 's'));
    expect(await debug('continue')).toContain('exit status 1');
  });
});
