import type { Git } from './repository.ts';

export interface Merge {
  /** A conflicted file is in it with git's markers. */
  tree: string;
  conflicts: string[];
}

const NOBODY = {
  GIT_AUTHOR_NAME: 'agent-fix',
  GIT_AUTHOR_EMAIL: '',
  GIT_COMMITTER_NAME: 'agent-fix',
  GIT_COMMITTER_EMAIL: '',
};

/** Merges two commits without a work tree. With `since`, only what `ours` did after that commit is carried to `theirs`. */
export async function mergeCommits(repository: Git, ours: string, theirs: string, since?: string): Promise<Merge> {
  const graft = ['commit-tree', `${theirs}^{tree}`, '-p', since ?? '', '-m', 'The new base'];
  const other = since ? String(await repository.git(graft, { env: NOBODY })).trim() : theirs;
  // Only with --stdin does a conflict leave the exit status at 0.
  const merge = ['merge-tree', '--stdin', '--name-only', '--no-messages', '--allow-unrelated-histories'];
  const [, tree = '', ...files] = String(await repository.git(merge, { stdin: `${ours} ${other}\n` })).split('\0');
  return { tree, conflicts: files.filter(Boolean) };
}
