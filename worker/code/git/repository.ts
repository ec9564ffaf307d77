export interface GitOptions {
  stdin?: string | Uint8Array;
  env?: Readonly<Record<string, string>>;
  signal?: AbortSignal;
  /** The revisions on which alone the output depends. When all are object ids, git is asked only once. */
  decidedBy?: readonly string[];
}

export interface FileChange {
  path: string;
  /** Set for a rename. */
  oldPath?: string;
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  /** The new mode, such as `100755`; `000000` for a deleted file. */
  mode: string;
  /** Both are 0 for a binary file. */
  addedLines: number;
  removedLines: number;
}

/** A bare repository on the host. Only the harness writes it, so its config and hooks can be trusted. */
export interface Repository {
  readonly gitDir: string;
  /** Runs git with none of the user's configuration, and rejects when it fails. */
  git(args: readonly string[], options?: GitOptions): Promise<Buffer>;
  /** `revision` is a commit or a tree. Resolves to null when there is no such file. */
  readFile(revision: string, path: string): Promise<string | null>;
  listFiles(revision: string): Promise<string[]>;
  /** Returns the tree that results, or why the patch does not apply. An empty patch changes nothing. */
  applyPatch(revision: string, patch: string | Uint8Array): Promise<{ tree: string } | { error: string }>;
  /** Returns the tree of `revision` with these files replaced; null deletes one. */
  withFiles(revision: string, files: Readonly<Record<string, string | Uint8Array | null>>): Promise<string>;
  /** A diff that `applyPatch` and `git apply` turn back into exactly `to`, whatever the files' encodings. */
  diff(from: string, to: string): Promise<string>;
  changes(from: string, to: string): Promise<FileChange[]>;
}

/** All that the functions behind a `Repository` need of it. */
export type Git = Pick<Repository, 'git'>;
