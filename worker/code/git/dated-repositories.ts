import { copyFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { PublicFile, PublicRepositories } from '../../../sandbox/sandbox.ts';
import { openRepository } from './open.ts';
import { downloadFromClone, type PublicCommit } from './public-files.ts';
import { findCommit } from './trees.ts';

/**
 * Makes, at `folder`, a repository that borrows the objects of `gitDir` and has each branch where it was at `time`.
 * Tags, and a branch with no commit that old, stay as they are: a job that names one has pinned it.
 */
async function viewAsOf(gitDir: string, time: string, folder: string): Promise<string> {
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

/** Public repositories with their branches, and the archives of those, as they were at a time. */
export class DatedRepositories implements PublicRepositories {
  readonly #views = new Map<string, Promise<string>>();
  readonly #today: PublicRepositories;
  readonly #time: string;
  readonly #folder: string;
  #closed = false;

  constructor(today: PublicRepositories, time: string, folder: string) {
    this.#today = today;
    this.#time = time;
    this.#folder = folder;
  }

  async gitDir(name: string): Promise<string | null> {
    const found = await this.#today.gitDir(name);
    if (!found || this.#closed) return null;
    const view = this.#views.get(name) ?? viewAsOf(found, this.#time, path.join(this.#folder, name));
    this.#views.set(name, view);
    return view;
  }

  async download(file: PublicFile): Promise<Response | null> {
    const dated =
      /^(archive|tarball|zipball)\//.test(file.file) &&
      (await downloadFromClone((name, ref) => this.#branch(name, ref), file));
    return dated || this.#today.download(file);
  }

  /** After this nothing more is written to the folder. */
  async close(): Promise<void> {
    this.#closed = true;
    await Promise.allSettled(this.#views.values());
  }

  async #branch(name: string, branch: string): Promise<PublicCommit | null> {
    const view = await this.gitDir(name);
    const repository = view && (await openRepository(view));
    const commit = repository && (await findCommit(repository, `refs/heads/${branch}`));
    return repository && commit ? { repository, commit } : null;
  }
}
