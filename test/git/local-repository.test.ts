import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { beforeAll, expect, it, vi } from 'vitest';
import { openLocalTask } from '../../cli/check-options.ts';
import { openLocalRepository } from '../../cli/local-repository.ts';
import { commitFiles, git, makeProject, temporaryFolder, writeFiles } from '../support/folders.ts';

beforeAll(() => {
  vi.stubEnv('AGENT_FIX_DATA_DIR', temporaryFolder());
});

function listing(folder) {
  return execFileSync('find', [folder, '-printf', '%p %T@ %s\n'], { encoding: 'utf8' });
}

it('reads HEAD without changing the folder, from several runs at once', async () => {
  const { folder, commit: first } = makeProject({ 'a.txt': 'one' });
  const commit = commitFiles(folder, { 'a.txt': 'two' });
  writeFiles(folder, { 'a.txt': 'uncommitted' });
  const before = listing(folder);
  const [local] = await Promise.all([1, 2, 3].map(() => openLocalRepository(folder)));
  expect(local.commit).toBe(commit);
  expect(await local.repository.readFile(commit, 'a.txt')).toBe('two');
  expect(`${await local.repository.git(['rev-parse', 'HEAD~1', 'main'])}`).toBe(`${first}\n${commit}\n`);
  expect(listing(folder)).toBe(before);
});

it('opens shallow clones and linked work trees, and tells folders of one name apart', async () => {
  const { folder } = makeProject({ 'a.txt': 'one' });
  const commit = commitFiles(folder, { 'a.txt': 'two' });
  const [one, two, linked] = [1, 2, 3].map(() => path.join(temporaryFolder(), 'app'));
  for (const clone of [one, two]) git(folder, 'clone', '-q', '--depth=1', `file://${folder}`, clone);
  git(one, 'worktree', 'add', '-q', '--detach', linked);
  const opened = [await openLocalRepository(one), await openLocalRepository(two), await openLocalRepository(linked)];
  expect(opened.map((local) => local.commit)).toEqual([commit, commit, commit]);
  expect(opened[0].name).not.toBe(opened[1].name);
  expect(opened[2]).toMatchObject({ name: opened[0].name, folder: linked });
});

it('runs the command in a subfolder that was named', async () => {
  const { folder } = makeProject({ 'web/a.txt': '' });
  const local = await openLocalTask({ repo: path.join(folder, 'web'), command: 'ls', timeout: 5 });
  expect(local).toMatchObject({
    folder,
    task: { check: { command: 'ls', cwd: 'web' } },
    limits: { commandSeconds: 5 },
  });
});

it('explains a wrong call', async () => {
  const empty = temporaryFolder();
  await expect(openLocalTask({ repo: path.join(empty, 'none') })).rejects.toThrow('There is no folder');
  await expect(openLocalTask({ repo: empty })).rejects.toThrow('not a git repository');
  git(empty, 'init', '-q');
  await expect(openLocalTask({ repo: empty })).rejects.toThrow('no commit yet');
  await expect(openLocalTask({ repo: empty, workflow: 'ci.yml' })).rejects.toThrow('go together');
  await expect(openLocalTask({ repo: empty, command: 'x', job: 'y' })).rejects.toThrow('both say');
});

it("opens a partial clone without changing it, and gets an older commit's files from its remote", async () => {
  const { folder, commit: first } = makeProject({ 'a.txt': 'one' });
  commitFiles(folder, { 'a.txt': 'two' });
  for (const setting of ['allowFilter', 'allowAnySHA1InWant']) git(folder, 'config', `uploadpack.${setting}`, 'true');
  const clone = path.join(temporaryFolder(), 'app');
  git(folder, 'clone', '-q', '--filter=blob:none', `file://${folder}`, clone);
  const before = listing(clone);
  const { repository, commit } = await openLocalRepository(clone);
  expect(await repository.readFile(commit, 'a.txt')).toBe('two');
  await openLocalRepository(clone, first);
  expect(await repository.readFile(first, 'a.txt')).toBe('one');
  expect(listing(clone)).toBe(before);
});
