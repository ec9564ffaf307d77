import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { Lang, parse } from '@ast-grep/napi';
import { expect, test } from 'vitest';

const MAY_IMPORT = {
  src: ['src/'],
  sandbox: ['sandbox/'],
  worker: ['worker/', 'src/', 'sandbox/'],
  demo: ['demo/', 'src/domain/'],
  cli: ['cli/', 'worker/', 'src/', 'sandbox/', 'demo/'],
};

const WORKER_LAYERS = ['code', 'languages', 'observe', 'replay', 'proof', 'report', 'agent', 'pipeline', 'jobs'];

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

const importsByFile = new Map([...sources.keys()].map((file) => [file, importsOf(file)]));
const imports = [...importsByFile].flatMap(([file, targets]) => targets.map((target) => [file, target]));

function reachableFrom(start, onward = (file) => importsByFile.get(file) ?? []) {
  const seen = new Set(onward(start));
  for (const reached of seen) for (const next of onward(reached)) seen.add(next);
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

test('inside worker/, each folder imports only those before it', () => {
  expect(readdirSync('worker').sort()).toEqual(WORKER_LAYERS.toSorted());
  const layerOf = (file) => (file.startsWith('worker/') ? WORKER_LAYERS.indexOf(file.split('/')[1]) : -1);
  const upward = imports.filter(([file, target]) => file.startsWith('worker/') && layerOf(target) > layerOf(file));
  expect(upward.map((pair) => pair.join(' → '))).toEqual([]);
});

test('the folders within a layer make no circle', () => {
  const folderOf = (file) => /^worker\/[^/]+\/[^/]+(?=\/)/.exec(file)?.[0];
  const edges = imports.map((pair) => pair.map(folderOf)).filter(([from, to]) => from && to && from !== to);
  const importsOfFolder = (folder) => edges.filter(([from]) => from === folder).map(([, to]) => to);
  const folders = [...new Set(edges.flat())];
  expect(folders.filter((folder) => reachableFrom(folder, importsOfFolder).has(folder))).toEqual([]);
});

test("only the registry imports a language's folder from outside", () => {
  const isInLanguage = (file) => /^worker\/languages\/(?!parts\/)[^/]+\//.test(file);
  const outside = imports.filter(([file, target]) => isInLanguage(target) && !isInLanguage(file));
  expect([...new Set(outside.map(([file]) => file))]).toEqual(['worker/languages/registry.ts']);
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
  const reads = (text) => text.includes('process.env') && parse(Lang.TypeScript, text).root().find('process.env');
  const readers = [...sources].filter(([file, text]) => !file.startsWith('cli/') && reads(text));
  expect(readers.map(([file]) => file)).toEqual([]);
});
