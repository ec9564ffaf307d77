import { expect, test } from 'vitest';
import { fixerCommands } from '../../worker/reproduce/fixer-commands.ts';
import { fixerPatches } from '../../worker/reproduce/fixers.ts';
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
  ['cargo fmt --all -- --check', 'cargo fmt --all --'],
  ['clang-format --dry-run --Werror src/*.c', 'clang-format -i src/*.c'],
])('turns `%s` into `%s`', (check, fix) => {
  expect(commandsFor(check)).toEqual([fix]);
});

test("follows the project's scripts, and offers nothing for a failed test", () => {
  const packageJson = JSON.stringify({ scripts: { pretest: 'npm run lint', lint: 'eslint src', 'lint:fix': 'x' } });
  expect(commandsFor('npm test', { packageJson, kind: 'lint' })).toEqual(['eslint src --fix', 'npm run lint:fix']);
  expect(commandsFor('npm test', { packageJson, kind: 'test' })).toEqual([]);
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
