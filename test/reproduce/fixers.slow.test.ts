import { expect, test } from 'vitest';
import { configSchema } from '../../src/domain/config.ts';
import { runCheck } from '../../worker/observe/runners/run-check.ts';
import { fixerCommands } from '../../worker/replay/reproduce/fixer-commands.ts';
import { fixerPatches } from '../../worker/replay/reproduce/fixers.ts';
import { reproduce } from '../../worker/replay/reproduce/reproduce.ts';
import { environmentOf } from '../support/environment.ts';

function commandsFor(command, context = {}) {
  return fixerCommands({
    kind: 'format',
    command,
    evidence: '',
    files: new Set(),
    packageJson: null,
    makefile: null,
    ...context,
  });
}

test.each([
  ['npx prettier --check src', 'npx prettier --write src'],
  ['biome ci .', 'biome check . --write'],
  ['uv run ruff check pkg', 'uv run ruff check pkg --fix'],
  ['ruff format --check --diff .', 'ruff format .'],
  ['python -m black --check .', 'python -m black .'],
  ['test -z "$(gofmt -s -l .)"', 'gofmt -w -s .'],
  ['test -z "$(gofmt -l $(git ls-files "*.go"))"', 'gofmt -w .'],
  ['find . -name "*.go" | xargs gofmt -s -d', 'gofmt -w -s .'],
  ['gofmt -l cmd pkg 2>&1 | (! grep .) || echo "run gofmt first"', 'gofmt -w cmd pkg'],
  ['prettier --write . && git diff --exit-code', 'prettier --write .'],
  ['pip install black\nblack --check .', 'pip install black; black .'],
  ['cargo fmt --all -- --check', 'cargo fmt --all --'],
  ['clang-format --dry-run --Werror src/*.c', 'clang-format -i src/*.c'],
])('turns `%s` into `%s`', (check, fix) => {
  expect(commandsFor(check)).toEqual([fix]);
});

test("follows the project's scripts, and offers nothing for a failed test", () => {
  const packageJson = JSON.stringify({ scripts: { pretest: 'npm run lint', lint: 'eslint src', 'lint:fix': 'x' } });
  expect(commandsFor('npm test', { packageJson, kind: 'lint' })).toEqual(['eslint src --fix', 'npm run lint:fix']);
  expect(commandsFor('npm test', { packageJson, kind: 'compile' })).toEqual(['eslint src --fix']);
  expect(commandsFor('npm test', { packageJson, kind: 'test' })).toEqual([]);
});

test('follows make into make', () => {
  const makefile = 'check:\n\t$(MAKE) style\nstyle:\n\t@black --check .\n';
  expect(commandsFor('make check', { makefile })).toEqual(['black .']);
});

test('refreshes the lockfiles that the project has', () => {
  expect(commandsFor('go build', { kind: 'dependency', files: new Set(['go.mod']) })).toEqual(['go mod tidy']);
});

test('offers the files that the failure names before all that the fixer changed', async () => {
  const files = { Makefile: 'fmt:\n\tsed -i s/ugly/neat/ *.txt\nfix:\n\ttrue\n', 'a.txt': 'ugly\n', 'b.txt': 'ugly\n' };
  const environment = await environmentOf(files, { command: '! grep -H ugly a.txt' });
  const reproduction = { kind: 'format', command: '! grep -H ugly a.txt', evidence: 'a.txt:ugly' };
  const offers = [];
  for await (const { command, tree } of fixerPatches(environment, reproduction, 60_000)) {
    offers.push([command, ...(await environment.repository.changes(environment.commit, tree)).map(({ path }) => path)]);
  }
  expect(offers).toEqual([
    ['make fmt', 'a.txt'],
    ['make fmt', 'a.txt', 'b.txt'],
  ]);
});

/** The first fixer's command and files, and the check's exit status with them. */
async function mend(environment, task = {}) {
  const timeoutMs = 120_000;
  const { reproduction } = await reproduce({ environment, task, timeoutMs, evidence: false, repeatBudgetMs: 0 });
  const { command, tree } = (await fixerPatches(environment, reproduction, timeoutMs).next()).value;
  const changes = await environment.repository.changes(environment.commit, tree);
  const workspace = await environment.open(tree);
  const { exitCode } = await runCheck(workspace, { timeoutMs }).finally(() => workspace.close());
  return { command, files: changes.map(({ path }) => path), exitCode };
}

test('formats in the folder that the command enters', async () => {
  const files = { 'api/a.go': 'package a\nvar  A=1\n', 'other/b.go': 'package b\nvar  B=1\n' };
  const makefile = { 'api/Makefile': 'style:\n\t@test -z "$$(gofmt -l .)"\n' };
  const environment = await environmentOf({ ...files, ...makefile }, { command: 'cd api && make style' });
  expect(await mend(environment)).toEqual({ command: 'gofmt -w .', files: ['api/a.go'], exitCode: 0 });
});

const STALE_LOCKFILE = {
  'package.json': '{"name":"a","dependencies":{"b":"file:b"}}',
  'package-lock.json': '{"name":"a","lockfileVersion":3,"packages":{"":{"name":"a"}}}',
  'b/package.json': '{"name":"b","version":"1.0.0"}',
};

test("takes a stale lockfile for a command's failure only when the command checks it", async () => {
  const config = configSchema.parse({ setup: { install: 'npm ci --no-audit' } });
  await expect(environmentOf(STALE_LOCKFILE, { command: 'node --test', config })).rejects.toThrow('can only install');
  const environment = await environmentOf(STALE_LOCKFILE, { command: 'npm ci --dry-run --no-audit', config });
  expect(await mend(environment)).toMatchObject({ files: ['package-lock.json'], exitCode: 0 });
});

test("takes a stale lockfile for the job's failure, and refreshes it", async () => {
  const check = { kind: 'workflow', path: '.github/workflows/ci.yml', job: 'test', event: 'push' };
  const files = {
    [check.path]:
      'on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: npm ci --no-audit\n      - run: node test.js\n',
    ...STALE_LOCKFILE,
    'test.js': "require('b/package.json')",
  };
  const environment = await environmentOf(files, { task: { check } });
  expect(await mend(environment)).toMatchObject({ files: ['package-lock.json'], exitCode: 0 });
});
