import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll } from 'vitest';
import { removeTree } from '../../sandbox/bubblewrap/folder-layers.ts';

const made = [];
afterAll(async () => {
  for (const folder of made) await removeTree(folder);
});

/** An empty folder that is removed when the test file ends. */
export function temporaryFolder() {
  made.push(mkdtempSync(path.join(tmpdir(), 'agent-fix-test-')));
  return made.at(-1);
}

export function git(folder, ...args) {
  const identity = ['-c', 'user.name=Example', '-c', 'user.email=dev@example.com', '-c', 'commit.gpgsign=false'];
  return execFileSync('git', ['-C', folder, ...identity, ...args], { encoding: 'utf8', maxBuffer: 2 ** 28 });
}

/** Writes `{ path: content }`; `null` deletes the file. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(folder, name);
    mkdirSync(path.dirname(file), { recursive: true });
    if (content === null) rmSync(file);
    else writeFileSync(file, content);
  }
}

export function commitFiles(folder, files, message = 'Change') {
  writeFiles(folder, files);
  git(folder, 'add', '-A');
  git(folder, 'commit', '-q', '--allow-empty', '-m', message);
  return git(folder, 'rev-parse', 'HEAD').trim();
}

/** A git repository whose only commit holds `files`. */
export function makeProject(files) {
  const folder = temporaryFolder();
  git(folder, 'init', '-q', '-b', 'main');
  return { folder, commit: commitFiles(folder, files, 'Start') };
}

/** The diff that writing `files` would make; the folder is left as it was. */
export function patchOf(folder, files) {
  writeFiles(folder, files);
  git(folder, 'add', '-A');
  const patch = git(folder, 'diff', '--cached', '--binary');
  git(folder, 'reset', '-q', '--hard');
  return patch;
}
