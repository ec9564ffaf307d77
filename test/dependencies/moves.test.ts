import { expect, test } from 'vitest';
import { FORMATS } from '../../worker/code/dependencies/formats.ts';
import { dependencyMoves, movedPackages } from '../../worker/code/dependencies/moves.ts';
import { repositoryOf } from '../support/environment.ts';
import { makeProject } from '../support/folders.ts';

const project = makeProject({ 'README.md': '' });
const repository = await repositoryOf(project);

async function movesBetween(before, after) {
  const [from, to] = [
    await repository.withFiles(project.commit, before),
    await repository.withFiles(project.commit, after),
  ];
  return dependencyMoves(repository, from, to);
}

const FILES = [
  ['web/package.json', '@a/b', '{"version": "V", "devDependencies": {"@a/b": "V", "c": "1"}}'],
  [
    'package-lock.json',
    '@a/b',
    '{"packages": {"": {"version": "V"}, "node_modules/c/node_modules/@a/b": {"version": "V"}}}',
  ],
  ['pnpm-lock.yaml', '@a/b', "packages:\n  '@a/b@V(c@1.0.0)': {}\n"],
  ['yarn.lock', '@a/b', '"@a/b@^V", "@a/b@*":\n  version "V"\n'],
  ['requirements/dev.txt', 'a-b', '\ufeffA_b[x]==V ; python_version > "3" # why\r\n-r base.txt\r\n'],
  ['pyproject.toml', 'a', '[project]\nversion = "V"\n[dependency-groups]\ndev = ["a == V"]\n'],
  ['pyproject.toml', 'a', '[tool.poetry.group.dev.dependencies]\na = { version = "V" }\n'],
  ['setup.py', 'a', 'setup(version="V", install_requires=["a==V"])'],
  ['uv.lock', 'a', '[[package]]\nname = "a"\nversion = "V"\n'],
  ['Cargo.toml', 'a', '[package]\nversion = "V"\n[target.x.dev-dependencies]\na = "V"\n'],
  [
    'pom.xml',
    'g:a',
    `<project><properties><v>V</v></properties><dependencies><dependency><groupId>g</groupId><artifactId>a</artifactId><version>$\{v}</version></dependency></dependencies></project>`,
  ],
  ['gradle/libs.versions.toml', 'g:a', '[versions]\nv = "V"\n[libraries]\na = { module = "g:a", version.ref = "v" }\n'],
  ['app/build.gradle.kts', 'g:a', 'implementation("g:a:V")'],
  ['go.mod', 'a.test/b', 'module m\nrequire (\n\ta.test/b vV // indirect\n)\nexclude a.test/c vV\n'],
];

test.each(FILES)('%s shows that %s moved, and nothing else', async (file, name, text) => {
  const moves = await movesBetween({ [file]: text.replaceAll('V', '1.10') }, { [file]: text.replaceAll('V', '2.0') });
  expect(moves).toMatchObject([
    { name, file, from: expect.stringMatching(/^v?1\.10$/), to: expect.stringMatching(/^v?2\.0$/) },
  ]);
});

test('a new upper bound is a move', async () => {
  expect(await movesBetween({ 'requirements.txt': 'a\n' }, { 'requirements.txt': 'a<2\n' })).toMatchObject([
    { from: '*', to: '<2' },
  ]);
});

test("a package is listed once, with the lockfile's versions, before what came with it", async () => {
  const files = (version) => ({
    'package.json': JSON.stringify({ dependencies: { z: `^${version}` } }),
    'package-lock.json': JSON.stringify({ packages: { 'node_modules/a': { version }, 'node_modules/z': { version } } }),
  });
  expect(movedPackages(await movesBetween(files('1.0.0'), files('2.0.0')))).toMatchObject([
    { name: 'z', to: '2.0.0', direct: true },
    { name: 'a', direct: false },
  ]);
});

test('a file that is cut off anywhere gives pairs of strings or an error, and then no move', async () => {
  for (const [file, , text] of FILES) {
    const { read } = FORMATS.find((format) => format.file.test(file));
    for (let end = 0; end < text.length; end++) {
      const pairs = await Promise.resolve(text.slice(0, end))
        .then(read)
        .catch(() => []);
      expect(pairs.flat().filter((part) => typeof part !== 'string')).toEqual([]);
    }
  }
  expect(await movesBetween({ 'package.json': '{"dependencies": {"a": "1"}}' }, { 'package.json': '{' })).toEqual([]);
});
