import { expect, it } from 'vitest';
import { DEFAULT_CONFIG } from '../../src/domain/config.ts';
import { Project } from '../../worker/languages/parts/project.ts';
import { blueprintOfManifests } from '../../worker/replay/environment/blueprint.ts';
import { repositoryOf } from '../support/environment.ts';
import { makeProject } from '../support/folders.ts';

async function planOf(files, check = {}) {
  const made = makeProject(files);
  const project = new Project(await repositoryOf(made), made.commit, Object.keys(files));
  return (await blueprintOfManifests(project, check, DEFAULT_CONFIG)).plan;
}

function pkg(fields = {}) {
  return JSON.stringify({ scripts: { test: 'mocha' }, devDependencies: { mocha: '*' }, ...fields });
}

const NPM = 'npm install --no-audit --no-fund';
const PIP = 'python -m pip install';
const PYTEST = { 'tests/test_a.py': '' };
const PACKAGE = '[build-system]\nrequires = ["hatchling"]\n[project]\nname = "a"\n';

it.each([
  [
    'npm with a lockfile',
    { 'package.json': pkg(), 'package-lock.json': '' },
    ['npm ci --no-audit --no-fund', 'npm test'],
  ],
  ['no dependencies', { 'package.json': pkg({ devDependencies: {} }) }, ['npm test']],
  [
    'pnpm',
    { 'package.json': pkg(), 'pnpm-lock.yaml': "lockfileVersion: '9.0'" },
    ['pnpm install --frozen-lockfile', 'pnpm test'],
  ],
  ['Yarn 1', { 'package.json': pkg(), 'yarn.lock': '#' }, ['yarn install --frozen-lockfile', 'yarn test']],
  [
    'Yarn 4',
    { 'package.json': pkg({ packageManager: 'yarn@4.1.0' }), 'yarn.lock': '#' },
    ['yarn install --immutable', 'yarn test'],
  ],
  [
    'linters chained to the tests',
    { 'package.json': pkg({ scripts: { pretest: 'npm run lint', test: 'xo && ava', posttest: 'npm audit' } }) },
    [NPM, 'ava'],
  ],
  [
    'tests of built files',
    {
      'package.json': pkg({ main: 'lib/a.js', scripts: { build: 'tsc', test: 'mocha' } }),
      'test/a.js': "require('../lib/a')",
    },
    [NPM, 'npm run build', 'npm test'],
  ],
  [
    'tests of the sources',
    {
      'package.json': pkg({ main: 'lib/a.js', scripts: { build: 'tsc', test: 'mocha' } }),
      'test/a.js': "require('../src/a')",
    },
    [NPM, 'npm test'],
  ],
  [
    'Python that needs only pytest',
    { 'pyproject.toml': PACKAGE, 'requirements-dev.txt': 'pytest>=7', ...PYTEST },
    ['python -m pytest'],
  ],
  [
    'dependency groups',
    {
      'pyproject.toml': `${PACKAGE}[dependency-groups]\ndocs = ["sphinx"]\nbase = ["attrs>=23"]\ntest = ["pytest", {include-group = "base"}]`,
      ...PYTEST,
    },
    [`${PIP} -e .`, `${PIP} pytest 'attrs>=23'`, 'python -m pytest'],
  ],
  [
    'extras in setup.py',
    { 'setup.py': 'setup(extras_require={"docs": [], "testing": ["mock"]})' },
    [`${PIP} -e .`, `${PIP} -e '.[testing]'`],
  ],
  [
    'requirement files',
    { 'requirements.txt': 'flask', 'requirements/test.txt': 'mock' },
    [`${PIP} -r requirements.txt`, `${PIP} -r requirements/test.txt`],
  ],
  ['tox', { 'tox.ini': '[testenv]\ndeps =\n  mock\n  py27: six\n[flake8]\n' }, [`${PIP} mock`]],
  ['uv', { 'pyproject.toml': `${PACKAGE}[dependency-groups]\ntests = []`, 'uv.lock': '' }, ['uv sync --group tests']],
  ['Poetry', { 'pyproject.toml': '[tool.poetry]' }, ['poetry install --no-interaction']],
  ['Go', { 'go.mod': 'module a\nrequire b v1.0.0', 'go.sum': '' }, ['go mod download', 'go test ./...']],
  ['Go without sums', { 'go.mod': 'module a\nrequire b v1.0.0' }, ['go mod download && rm -f go.sum', 'go test ./...']],
  ['Rust without dependencies', { 'Cargo.toml': '[package]\n[dependencies]\n' }, ['cargo test --no-fail-fast']],
  [
    'Gradle',
    { 'build.gradle.kts': '', gradlew: '' },
    ['./gradlew --no-daemon testClasses', './gradlew --no-daemon test'],
  ],
  ['make', { Makefile: 'check: a\n', 'a.c': '' }, ['make check']],
])('plans %s', async (_, files, commands) => {
  expect((await planOf(files)).steps.map((step) => step.run)).toEqual(commands);
});

it('installs only the project that the command is about', async () => {
  const files = { 'web/package.json': pkg(), 'admin/package.json': pkg(), 'api/requirements.txt': 'flask' };
  const installed = async (command) =>
    (await planOf(files, { command })).steps.filter(({ phase }) => phase === 'install').map(({ cwd }) => cwd);
  expect(await installed('cd web && npm test')).toEqual(['web']);
  expect(await installed('pytest api')).toEqual(['api']);
});

it("installs a monorepo's member from the root", async () => {
  const files = { 'package.json': pkg({ workspaces: ['packages/*'] }), 'packages/a/package.json': pkg() };
  const { steps } = await planOf(files, { command: 'npm test', cwd: 'packages/a' });
  expect(steps.map(({ cwd }) => cwd)).toEqual(['.', 'packages/a']);
});

it('plans a service only when the tests evidently use it', async () => {
  const files = { 'package.json': pkg({ dependencies: { ioredis: '*' } }) };
  expect((await planOf(files)).services).toEqual([]);
  expect((await planOf({ ...files, 'test/a.js': 'new Redis()' })).services).toMatchObject([{ image: 'redis' }]);
});

it.each([
  ['cargo test --locked', { 'Cargo.toml': '[dependencies]\nb = "1"' }, 'cargo fetch --locked || true'],
  ['uv lock --check', { 'pyproject.toml': PACKAGE, 'uv.lock': '' }, 'uv sync --frozen'],
])('leaves the lockfile as it is for `%s`', async (command, files, install) => {
  expect((await planOf(files, { command })).steps.map((step) => step.run)).toEqual([install, command]);
});
