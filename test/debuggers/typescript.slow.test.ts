import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { allowPackageInstalls } from '../support/loopback-only.ts';
import { consoleOn, workspaceOf } from './support.ts';

allowPackageInstalls();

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
