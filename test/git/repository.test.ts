import { execFileSync } from 'node:child_process';
import { chmodSync, rmSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { fetchRefs } from '../../worker/code/git/fetch.ts';
import { openRepository } from '../../worker/code/git/open.ts';
import { isTreePath, quotePath, unquotePath } from '../../worker/code/git/paths.ts';
import { repositoryOf } from '../support/environment.ts';
import { commitFiles, git, makeProject, patchOf, temporaryFolder } from '../support/folders.ts';

const FILES = {
  'src/a.txt': 'one\ntwo\nthree\n',
  'dos.txt': 'one\r\ntwo\r\n',
  'latin.txt': Buffer.from('caf\xe9\nold\n', 'latin1'),
  'naïve name.txt': 'a\nb\nc\nd\ne\n',
  'run.sh': 'true\n',
};
const EDIT = { 'src/a.txt': 'one\n2\nthree\n' };

let project;
let repository;
beforeAll(async () => {
  project = makeProject(FILES);
  chmodSync(path.join(project.folder, 'run.sh'), 0o755);
  project.commit = commitFiles(project.folder, {});
  repository = await repositoryOf(project);
});

describe('applyPatch', () => {
  const plainDiff = (label) =>
    `--- ${label}.orig\t2024-01-01\n+++ ${label}\t2024-01-01\n@@ -1,3 +1,3 @@\n one\n-two\n+2\n three\n`;

  it.each([
    ['as git wrote it', (patch) => patch],
    ['with CRLF', (patch) => patch.replaceAll('\n', '\r\n')],
    ['with a byte-order mark', (patch) => `\uFEFF${patch}`],
    ['in UTF-16', (patch) => Buffer.from(`\uFEFF${patch}`, 'utf16le')],
    ['without its last newline', (patch) => patch.trimEnd()],
    [
      'as mail',
      (patch) => `From 0 Mon Sep 17 00:00:00 2001\nSubject: [PATCH] Fix\n\n---\n a | 2 +-\n\n${patch}-- \n2.39.5\n\n`,
    ],
    ['from diff -u', () => plainDiff('src/a.txt')],
    [
      'from diff -u of two folders',
      () => plainDiff('new/src/a.txt').replace('--- new/src/a.txt.orig', '--- old/src/a.txt'),
    ],
  ])('takes a patch %s', async (_, save) => {
    const result = await repository.applyPatch(project.commit, save(patchOf(project.folder, EDIT)));
    expect(result).toEqual({ tree: await repository.withFiles(project.commit, EDIT) });
  });

  it('leaves out the prefixes of diff.mnemonicPrefix, even when the patch only adds a file', async () => {
    const edit = { 'new.txt': 'new\n' };
    const patch = patchOf(project.folder, edit).replaceAll(' a/', ' c/').replaceAll(' b/', ' i/');
    const tree = await repository.withFiles(project.commit, edit);
    expect(await repository.applyPatch(project.commit, patch)).toEqual({ tree });
  });

  it("keeps a CRLF file's line ends, also when the whole patch was converted", async () => {
    const edit = { 'dos.txt': 'one\r\n2\r\n' };
    const patch = patchOf(project.folder, edit);
    const tree = await repository.withFiles(project.commit, edit);
    expect(await repository.applyPatch(project.commit, patch)).toEqual({ tree });
    expect(await repository.applyPatch(project.commit, patch.replace(/\r?\n/g, '\r\n'))).toEqual({ tree });
  });

  it.each(['b/.git/hooks/pre-commit', 'b/.GIT/config', 'b/../outside', '/tmp/outside'])(
    'refuses to write %s',
    async (file) => {
      const result = await repository.applyPatch(project.commit, `--- /dev/null\n+++ ${file}\n@@ -0,0 +1 @@\n+x\n`);
      expect(result.error).toMatch(/invalid path|outside/);
    },
  );

  it('says why a patch does not apply', async () => {
    const stale = patchOf(project.folder, EDIT).replace(' one', ' uno');
    expect((await repository.applyPatch(project.commit, stale)).error).toContain('src/a.txt');
    expect((await repository.applyPatch(project.commit, 'not a patch')).error).toContain('No valid patches');
  });
});

it('makes a diff that restores the tree exactly, and lists its changes', async () => {
  const other = makeProject(FILES);
  const to = commitFiles(other.folder, {
    'latin.txt': Buffer.from('caf\xe9\nnew\n', 'latin1'),
    'naïve name.txt': null,
    'süß/moved.txt': FILES['naïve name.txt'],
    'image.bin': Buffer.from([0, 1, 2]),
    ...EDIT,
  });
  const held = await repositoryOf({ folder: other.folder, commit: to });
  const diff = await held.diff(other.commit, to);
  const tree = git(other.folder, 'rev-parse', 'HEAD^{tree}').trim();
  expect(diff).toContain('-two\n+2\n');
  expect(await held.applyPatch(other.commit, diff)).toEqual({ tree });

  git(other.folder, 'reset', '-q', '--hard', other.commit);
  execFileSync('git', ['apply', '--index'], { cwd: other.folder, input: diff });
  expect(git(other.folder, 'write-tree').trim()).toBe(tree);
  expect(await held.changes(other.commit, to)).toMatchObject([
    { path: 'image.bin', status: 'added', addedLines: 0 },
    { path: 'latin.txt', status: 'modified' },
    { path: 'src/a.txt', status: 'modified', addedLines: 1, removedLines: 1, mode: '100644' },
    { path: 'süß/moved.txt', oldPath: 'naïve name.txt', status: 'renamed' },
  ]);
});

it('replaces and deletes files, keeping modes and leaving no ref', async () => {
  const tree = await repository.withFiles(project.commit, {
    'run.sh': 'false\n',
    'src/a.txt': null,
    'new/"b".txt': 'b',
  });
  expect(await repository.changes(project.commit, tree)).toMatchObject([
    { path: 'new/"b".txt', status: 'added' },
    { path: 'run.sh', mode: '100755' },
    { path: 'src/a.txt', status: 'deleted' },
  ]);
  expect(await repository.readFile(tree, 'new/"b".txt')).toBe('b');
  expect(await repository.readFile(tree, 'new')).toBeNull();
  expect(`${await repository.git(['for-each-ref', 'refs/edit'])}`).toBe('');
  await expect(repository.withFiles(tree, { '.git/config': '' })).rejects.toThrow('not a path inside');
});

it('gives the empty tree when the last file is deleted', async () => {
  const none = Object.fromEntries(Object.keys(FILES).map((name) => [name, null]));
  expect(await repository.listFiles(await repository.withFiles(project.commit, none))).toEqual([]);
});

it('spells any path so that it reads back the same', () => {
  const roundTrip = (bytes) => unquotePath(quotePath(bytes)).equals(bytes);
  fc.assert(fc.property(fc.uint8Array(), roundTrip), { seed: 1 });
  expect(['a/.git', '.git. /x', 'GIT~1/x', '.g\u200cit/x', 'a//b', '../a'].filter(isTreePath)).toEqual([]);
  expect(isTreePath('.github/.gitignore')).toBe(true);
});

it('remembers what an object id holds, but not what a branch held or what was missing', async () => {
  const { folder, commit: first } = makeProject({ 'a.txt': '1' });
  const repository = await openRepository(path.join(folder, '.git'));
  const empty = await openRepository(temporaryFolder());
  expect([await repository.readFile('main', 'a.txt'), await empty.readFile(first, 'a.txt')]).toEqual(['1', null]);
  commitFiles(folder, { 'a.txt': '2' });
  await fetchRefs(empty, { url: folder, refs: [first] });
  expect([await repository.readFile('main', 'a.txt'), await empty.readFile(first, 'a.txt')]).toEqual(['2', '1']);
  rmSync(path.join(empty.gitDir, 'objects'), { recursive: true });
  expect(await empty.readFile(first, 'a.txt')).toBe('1');
});
