import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';

const MAY_IMPORT = {
  src: ['src/'],
  sandbox: ['sandbox/'],
  worker: ['worker/', 'src/', 'sandbox/'],
  demo: ['demo/', 'src/domain/'],
  cli: ['cli/', 'worker/', 'src/', 'sandbox/', 'demo/'],
};

const sources = new Map(
  Object.keys(MAY_IMPORT)
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`))
    .filter((file) => file.endsWith('.ts') && !file.startsWith('demo/samples/'))
    .map((file) => [file, readFileSync(file, 'utf8')]),
);

function importsOf(file) {
  const specifiers = (sources.get(file) ?? '').matchAll(/(?:from |import\()'(\.[^']+)'/g);
  return [...specifiers].map(([, specifier]) => path.join(path.dirname(file), specifier));
}

function reachableFrom(file, seen = new Set()) {
  for (const next of importsOf(file)) {
    if (!seen.has(next)) reachableFrom(next, seen.add(next));
  }
  return seen;
}

test('each folder imports only the layers below it', () => {
  const wrong = [...sources.keys()].flatMap((file) =>
    importsOf(file)
      .filter((target) => !MAY_IMPORT[file.split('/')[0]].some((allowed) => target.startsWith(allowed)))
      .map((target) => `${file} → ${target}`),
  );
  expect(wrong).toEqual([]);
});

test('no module is part of a cycle', () => {
  expect([...sources.keys()].filter((file) => reachableFrom(file).has(file))).toEqual([]);
});

test('the proof cannot reach the agent or a model, even indirectly', () => {
  const reached = [...reachableFrom('worker/proof/prove.ts')];
  expect(reached).toContain('worker/observe/runners/run-check.ts');
  expect(reached.filter((file) => file.startsWith('worker/agent/'))).toEqual([]);
});

test('only the command line reads the environment', () => {
  const readers = [...sources].filter(
    ([file, text]) => !file.startsWith('cli/') && /(?<![`'"/|\\] ?)\bprocess\.env\b/.test(text),
  );
  expect(readers.map(([file]) => file)).toEqual([]);
});
