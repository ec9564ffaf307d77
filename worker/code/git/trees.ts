import { isTreePath, quotePath } from './paths.ts';
import type { Git } from './repository.ts';
import { nullIfRefused } from './run-git.ts';

export interface TreeEntry {
  mode: string;
  id: string;
  path: string;
}

export interface TreeEdit {
  path: Buffer;
  /** Null deletes the path. */
  file: { mode: string; content: Uint8Array } | null;
}

export const SUBMODULE_MODE = '160000';

export async function resolveRevision(repository: Git, revision: string, type: 'tree' | 'commit'): Promise<string> {
  const args = ['rev-parse', '--verify', '--end-of-options', `${revision}^{${type}}`];
  const id = await repository.git(args, { decidedBy: [revision] });
  return id.toString().trim();
}

export function findCommit(repository: Git, revision: string): Promise<string | null> {
  return resolveRevision(repository, revision, 'commit').catch(nullIfRefused);
}

/** Every file, symbolic link and submodule in a commit or tree. */
export async function listTree(repository: Git, revision: string): Promise<TreeEntry[]> {
  const listing = await repository.git(['ls-tree', '-r', '-z', '--end-of-options', revision], {
    decidedBy: [revision],
  });
  return [...listing.toString().matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g)].map(([, mode = '', id = '', path = '']) => ({
    mode,
    id,
    path,
  }));
}

/** Applies edits to a tree in one process, at a cost that does not grow with the tree. */
export async function editTree(repository: Git, tree: string, edits: readonly TreeEdit[]): Promise<string> {
  if (edits.length === 0) return tree;
  const outside = edits.find((edit) => !isTreePath(edit.path.toString()));
  if (outside) throw new Error(`${outside.path} is not a path inside the repository`);
  // Deletions go first, since a folder may be giving way to a file.
  const deletions = edits.flatMap(({ path, file }) => (file ? [] : [`D ${quotePath(path)}\n`]));
  const writes = edits.flatMap(({ path, file }) =>
    file ? [`M ${file.mode} inline ${quotePath(path)}\ndata ${file.content.length}\n`, file.content, '\n'] : [],
  );
  // fast-import builds trees only inside a commit. The closing reset leaves no ref to it.
  const script = [
    `commit refs/edit\ncommitter agent-fix <> 0 +0000\ndata 0\nM 040000 ${tree} ""\n`,
    ...deletions,
    ...writes,
    'ls ""\n\nreset refs/edit\n',
  ];
  const stdin = Buffer.concat(script.map((part) => (typeof part === 'string' ? Buffer.from(part) : part)));
  const root = await repository.git(['fast-import', '--quiet'], { stdin });
  return root.toString().split(/\s/)[2] ?? tree;
}

/** Reads the output of `git cat-file --batch`. */
export function parseBlobs(batch: Buffer): Map<string, Buffer> {
  const blobs = new Map<string, Buffer>();
  for (let start = 0; ; ) {
    const header = /^([0-9a-f]+) blob (\d+)\n/.exec(batch.toString('latin1', start, start + 100));
    if (!header?.[1]) return blobs;
    const end = start + header[0].length + Number(header[2]);
    blobs.set(header[1], batch.subarray(start + header[0].length, end));
    start = end + 1;
  }
}

/** The objects that `revisions` reach and that a partial copy lacks. Asking fetches none of them. */
export async function missingObjects(repository: Git, revisions: readonly string[]): Promise<string[]> {
  const listing = await repository.git(['rev-list', '--quiet', '--objects', '--missing=print', '--stdin'], {
    stdin: `${revisions.join('\n')}\n`,
  });
  return listing.toString().match(/(?<=^\?)\w+/gm) ?? [];
}
