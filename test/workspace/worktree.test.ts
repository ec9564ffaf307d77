import path from 'node:path';
import { beforeAll, expect, it, vi } from 'vitest';
import { openLocalTask } from '../../cli/check-options.ts';
import { configSchema } from '../../src/domain/config.ts';
import { prepareEnvironment } from '../../worker/replay/environment/prepare.ts';
import { environmentOf } from '../support/environment.ts';
import { commitFiles, git, makeProject, temporaryFolder, writeFiles } from '../support/folders.ts';
import { testDriver } from '../support/sandbox.ts';
import { open, sh } from './support.ts';

let driver;
let environment;
beforeAll(async () => {
  vi.stubEnv('AGENT_FIX_DATA_DIR', temporaryFolder());
  driver = await testDriver();
  const files = { 'a.txt': 'a\n', 'b.txt': 'b\n', 'value.py': 'X = 1\n', 'src/target/kept.rs': '' };
  environment = await environmentOf(files, { command: 'true', driver });
});

async function changed(workspace) {
  const { repository, commit } = workspace.environment;
  return (await repository.changes(commit, await workspace.snapshot())).map((change) => change.path);
}

it('records exactly the tree that git would', async () => {
  const workspace = await open(environment);
  const tree = await sh(
    workspace,
    `chmod +x a.txt; rm b.txt; mkdir b.txt; ln -s ../a.txt b.txt/link; printf 'x\\r\\n\\xe9' > 'naïve "x".txt'
     echo x > "$(printf 'latin-\\xe9')"; git add -A; git write-tree`,
  );
  expect(await workspace.snapshot()).toBe(tree);
});

it('leaves out caches, build products and leftovers where nothing is ignored', async () => {
  const workspace = await open(environment);
  await sh(
    workspace,
    `mkdir -p __pycache__ node_modules/x target/debug x.egg-info coverage; git init -q nested
     touch __pycache__/a.pyc node_modules/x/i.js target/debug/x x.egg-info/PKG-INFO coverage/lcov.info a.txt.orig .coverage
     cp /bin/true program; touch src/target/new.rs`,
  );
  expect(await changed(workspace)).toEqual(['src/target/new.rs']);
});

it.each([
  ['committing', 'git commit -qam Mine', ['a.txt']],
  ['stashing', 'git stash -q; echo x >> b.txt', ['b.txt']],
  ['deleting .git', 'rm -rf .git', ['a.txt']],
  ['hiding a file from git', 'git update-index --assume-unchanged a.txt; echo nonsense > .git/config', ['a.txt']],
])('survives %s', async (_, script, paths) => {
  const workspace = await open(environment);
  await sh(workspace, `echo x >> a.txt; ${script}`);
  expect(await changed(workspace)).toEqual(paths);
  await workspace.checkout(environment.commit);
  expect(await sh(workspace, 'git status --short; git rev-parse HEAD')).toBe(environment.commit);
});

it('checks out so that builds notice, strays go and dependencies stay', async () => {
  const workspace = await open(environment);
  const read = 'python3 -c "import value; print(value.X)"';
  await sh(workspace, `${read}; mkdir node_modules; touch node_modules/x stray.txt /tmp/built; sleep 0.02`);
  const tree = await environment.repository.withFiles(environment.commit, { 'value.py': 'X = 2\n', 'b.txt': null });
  await workspace.checkout(tree);
  expect(await sh(workspace, 'find *.* node_modules/x -newer /tmp/built; echo *.txt; git status --short')).toBe(
    'value.py\na.txt',
  );
  expect(await sh(workspace, read)).toBe('2');
  expect(await workspace.snapshot()).toBe(tree);
});

it("keeps set-up's own files and edits in place and out of the patch", async () => {
  const config = configSchema.parse({ setup: { install: 'echo churn >> lock.txt; echo made > generated.txt' } });
  const installed = await environmentOf({ 'lock.txt': 'lock\n', 'a.txt': '' }, { command: 'true', driver, config });
  const workspace = await open(installed);
  await sh(workspace, 'echo x > a.txt; echo more >> generated.txt');
  expect(await changed(workspace)).toEqual(['a.txt']);
  await workspace.checkout(await installed.repository.withFiles(installed.commit, { 'lock.txt': 'new\n' }));
  expect(await sh(workspace, 'cat lock.txt')).toBe('new');
  await workspace.checkout(installed.commit);
  expect(await sh(workspace, 'cat lock.txt; ls generated.txt')).toBe('lock\nchurn\ngenerated.txt');
});

it('brings submodules, leaves their pointers alone, and reports a missing one', async () => {
  const library = makeProject({ 'lib.txt': 'library' });
  const { folder } = makeProject({ 'a.txt': '' });
  for (const name of ['lib', 'absent']) {
    const source = name === 'lib' ? library : makeProject({ other: '' });
    git(folder, '-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', source.folder, `deps/${name}`);
  }
  commitFiles(folder, {});
  git(folder, 'submodule', 'deinit', '-q', '-f', 'deps/absent');
  const withSubmodules = await prepareEnvironment({
    driver,
    ...(await openLocalTask({ repo: folder, command: 'true' })),
  });
  const workspace = await open(withSubmodules);
  expect(await sh(workspace, 'cat deps/lib/lib.txt')).toBe('library');
  await sh(workspace, 'rm -r deps/absent; touch deps/lib/new; echo x > a.txt');
  expect(await changed(workspace)).toEqual(['a.txt']);
  expect(withSubmodules.plan.differences).toEqual([expect.stringContaining('deps/absent is empty')]);
});

it('fills in only the LFS files that the settings name', async () => {
  const oid = '2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824';
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize 5\n`;
  const { folder } = makeProject({
    'data/a.bin': pointer,
    'b.bin': pointer,
    '.github/agent-fix.yml': 'setup: { lfs: [data/*] }',
  });
  writeFiles(path.join(folder, '.git/lfs/objects/2c/f2'), { [oid]: 'hello' });
  const workspace = await open(
    await prepareEnvironment({ driver, ...(await openLocalTask({ repo: folder, command: 'true' })) }),
  );
  expect(await sh(workspace, 'cat data/a.bin b.bin')).toBe(`hello${pointer.trim()}`);
  expect(await changed(workspace)).toEqual([]);
});
