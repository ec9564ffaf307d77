import { listSome } from '../../../src/domain/text.ts';
import type { Repository } from '../../code/git/repository.ts';
import { findCommit, SUBMODULE_MODE } from '../../code/git/trees.ts';
import { isLockfile, roleOf } from '../../languages/file-roles.ts';
import { loweredVersions } from '../patch/lowered-versions.ts';
import type { Patch } from '../patch/trees.ts';
import { type FileHistory, undoneWork } from '../patch/undone-work.ts';
import { type Remark, review } from '../remarks.ts';

/** What is known of the work that led to the failure. */
export interface History {
  /** Where a pull request or a push began. */
  changeBase?: string;
  /** The commit that bisection blamed. */
  culprit?: string | null;
  goodCommit?: string;
}

interface Work {
  from: string;
  to: string;
  name: string;
}

/** Of a larger change, only so many other files are read beside those that the patch touches. */
const MOST_UNTOUCHED_FILES = 100;

async function workOf(repository: Repository, commit: string): Promise<Work[]> {
  const from = await findCommit(repository, `${commit}^`);
  return from ? [{ from, to: commit, name: `commit ${commit.slice(0, 12)}` }] : [];
}

async function worksBefore({ repository, base }: Patch, history: History, fixesBase: boolean): Promise<Work[]> {
  const start = history.changeBase ?? (fixesBase ? history.goodCommit : undefined);
  const from = start === undefined || start === base ? null : await findCommit(repository, start);
  // Outside a pull request or a push, the commit at which the job fails is taken for the one that broke it.
  const culprit = history.culprit ?? (fixesBase && (!from || history.changeBase === undefined) ? base : null);
  return [
    ...(from ? [{ from, to: base, name: `the work done since ${from.slice(0, 12)}` }] : []),
    ...(culprit ? await workOf(repository, culprit) : []),
  ];
}

async function historiesOf({ repository, base, tree }: Patch, { from, to }: Work): Promise<FileHistory[]> {
  const productFiles = async (before: string, after: string): Promise<string[]> =>
    (await repository.changes(before, after))
      .filter(({ mode }) => mode !== SUBMODULE_MODE)
      .flatMap(({ path, oldPath = path }) => [oldPath, path])
      .filter((path) => !isLockfile(path) && !['test', 'docs'].includes(roleOf(path)));
  const [patched, authored] = [await productFiles(base, tree), await productFiles(from, to)];
  if (!authored.some((path) => patched.includes(path))) return [];
  const files: FileHistory[] = [];
  for (const path of new Set([...patched, ...authored.slice(0, MOST_UNTOUCHED_FILES)])) {
    const [old = null, written = null, present = null, result = null] = await Promise.all(
      [from, to, base, tree].map((revision) => repository.readFile(revision, path)),
    );
    files.push({ path, old, authored: written, base: present, patched: result });
  }
  return files;
}

/** Going back always turns a job green, and is seldom what the author wants. `fixesBase`: it fixes the base's own failure. */
export async function checkIntent(patch: Patch, history: History, fixesBase: boolean): Promise<Remark[]> {
  const works = await worksBefore(patch, history, fixesBase);
  const lowered = await loweredVersions(patch, works[0]?.from);
  if (lowered.length > 0) {
    const text = `The patch lowers a version: ${listSome(lowered)}. Adapt the code to the newer one, unless going back is meant.`;
    return [review(text, 'undoes work')];
  }
  for (const work of works) {
    const undone = undoneWork(await historiesOf(patch, work));
    if (undone === null) continue;
    const text = `The patch undoes ${work.name}: it takes back ${undone}. Fix the failure and keep that change, unless it was a mistake.`;
    return [review(text, 'undoes work')];
  }
  return [];
}
