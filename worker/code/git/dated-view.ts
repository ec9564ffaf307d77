import { copyFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { openRepository } from './open.ts';

/**
 * Makes, at `folder`, a repository that borrows the objects of `gitDir` and has each branch where it was at `time`.
 * Tags, and a branch with no commit that old, stay as they are: a job that names one has pinned it.
 */
export async function viewAsOf(gitDir: string, time: string, folder: string): Promise<string> {
  const [source, view] = await Promise.all([openRepository(gitDir), openRepository(folder)]);
  const ask = async (...args: string[]): Promise<string> => (await source.git(args)).toString().trim();
  await writeFile(path.join(folder, 'objects/info/alternates'), `${path.join(source.gitDir, 'objects')}\n`);
  const lines: string[] = [];
  const format = '--format=%(objectname) %(refname) %(committerdate:unix)';
  for (const line of (await ask('for-each-ref', format, 'refs/heads', 'refs/tags')).split('\n')) {
    const [id = '', name = '', seconds] = line.split(' ');
    const hasMoved = name.startsWith('refs/heads/') && Number(seconds) * 1000 > Date.parse(time);
    const then = hasMoved && (await ask('rev-list', '-1', '--first-parent', `--before=${time}`, id));
    if (id) lines.push(`${then || id} ${name}\n`);
  }
  await writeFile(path.join(folder, 'packed-refs'), lines.join(''));
  await copyFile(path.join(source.gitDir, 'HEAD'), path.join(folder, 'HEAD'));
  return view.gitDir;
}
