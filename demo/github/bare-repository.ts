import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import path from 'node:path';

export interface Identity {
  name: string;
  email: string;
  date: string;
}

export interface Commit {
  sha: string;
  tree: string;
  parents: string[];
  author: Identity;
  committer: Identity;
  message: string;
}

export interface TreeEntry {
  path: string;
  mode: string;
  type: string;
  sha: string;
}

/** A null `sha` deletes the path. */
export type TreeChange = { path: string; mode: string; sha: string | null };

export const NO_COMMIT = '0'.repeat(40);
/** Keeps the settings of whoever runs the stand-in out of its repositories. */
export const GIT_ENV = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };

function identityEnv(role: 'AUTHOR' | 'COMMITTER', { name, email, date }: Identity): Record<string, string> {
  return { [`GIT_${role}_NAME`]: name, [`GIT_${role}_EMAIL`]: email, [`GIT_${role}_DATE`]: date };
}

/** A real repository. Every call is synchronous, so each request sees and leaves a consistent state. */
export class BareRepository {
  readonly folder: string;
  /** Most payloads describe a commit, and a commit never changes. */
  private readonly commits = new Map<string, Commit>();

  constructor(folder: string, defaultBranch: string) {
    this.folder = folder;
    mkdirSync(folder, { recursive: true });
    this.run(['init', '--quiet', '--bare', '--template=', '--initial-branch', defaultBranch]);
  }

  /** Going through `env` adds variables without this module reading the environment. */
  private spawn(args: string[], input?: string | Uint8Array, env: Record<string, string> = {}) {
    const variables = Object.entries({ ...GIT_ENV, ...env, GIT_DIR: this.folder }).map((pair) => pair.join('='));
    return spawnSync('env', [...variables, 'git', ...args], { input, cwd: this.folder, maxBuffer: 2 ** 30 });
  }

  bytes(args: string[], input?: string | Uint8Array, env?: Record<string, string>): Buffer {
    const result = this.spawn(args, input, env);
    if (result.status !== 0) throw new Error(`git ${args[0]} failed: ${result.error?.message ?? result.stderr}`);
    return result.stdout;
  }

  run(args: string[], input?: string | Uint8Array, env?: Record<string, string>): string {
    return this.bytes(args, input, env).toString().trimEnd();
  }

  /** The output of a command that may fail, or null if it did. */
  attempt(args: string[]): string | null {
    const result = this.spawn(args);
    return result.status === 0 ? result.stdout.toString().trimEnd() : null;
  }

  resolve(revision: string, type: 'commit' | 'tree' | 'blob' = 'commit'): string | null {
    return this.attempt(['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{${type}}`]);
  }

  branch(name: string): string | null {
    return this.attempt(['show-ref', '--verify', '--hash', `refs/heads/${name}`]);
  }

  refs(): Map<string, string> {
    const lines = this.run(['for-each-ref', '--format=%(refname) %(objectname)']).split('\n').filter(Boolean);
    return new Map(lines.map((line) => line.split(' ') as [string, string]));
  }

  setRef(ref: string, sha: string): void {
    this.run(sha === NO_COMMIT ? ['update-ref', '-d', ref] : ['update-ref', ref, sha]);
  }

  isAncestor(ancestor: string, descendant: string): boolean {
    return this.attempt(['merge-base', '--is-ancestor', ancestor, descendant]) !== null;
  }

  /** Newest first. */
  log(...args: string[]): Commit[] {
    const format = '--format=%H%n%T%n%P%n%an%n%ae%n%aI%n%cn%n%ce%n%cI%n%B';
    const records = this.run(['log', '-z', format, ...args]).split('\0');
    const commits = records.filter(Boolean).map((record) => {
      const [sha = '', tree = '', parents = '', ...rest] = record.split('\n');
      const identity = ([name = '', email = '', date = '']: string[]): Identity => ({ name, email, date });
      return {
        sha,
        tree,
        parents: parents.split(' ').filter(Boolean),
        author: identity(rest),
        committer: identity(rest.slice(3)),
        message: rest.slice(6).join('\n').trimEnd(),
      };
    });
    for (const commit of commits) this.commits.set(commit.sha, commit);
    return commits;
  }

  commit(sha: string): Commit {
    return this.commits.get(sha) ?? (this.log('-1', sha)[0] as Commit);
  }

  listTree(tree: string, ...args: string[]): TreeEntry[] {
    const records = this.run(['ls-tree', '-z', tree, ...args]).split('\0');
    return records.filter(Boolean).map((record) => {
      const tab = record.indexOf('\t');
      const [mode = '', type = '', sha = ''] = record.slice(0, tab).split(' ');
      return { path: record.slice(tab + 1), mode, type, sha };
    });
  }

  entry(tree: string, file: string): TreeEntry | null {
    return this.listTree(tree, '--', file).find((entry) => entry.path === file) ?? null;
  }

  writeBlob(content: string | Uint8Array): string {
    return this.run(['hash-object', '-w', '--stdin'], content);
  }

  writeTree(base: string | null, changes: TreeChange[]): string {
    const env = { GIT_INDEX_FILE: path.join(this.folder, 'new-tree.index') };
    const lines = changes.flatMap(({ path: file, mode, sha }) => {
      if (mode !== '040000') return sha ? [`${mode} ${sha}\t${file}\0`] : [`0 ${NO_COMMIT}\t${file}\0`];
      const removed = base ? this.listTree(base, '-r', '--', file) : [];
      return [
        ...removed.map((entry) => `0 ${NO_COMMIT}\t${entry.path}\0`),
        ...(sha ? this.listTree(sha, '-r') : []).map((entry) => `${entry.mode} ${entry.sha}\t${file}/${entry.path}\0`),
      ];
    });
    try {
      if (base) this.run(['read-tree', base], undefined, env);
      this.run(['update-index', '-z', '--index-info'], lines.join(''), env);
      return this.run(['write-tree'], undefined, env);
    } finally {
      rmSync(env.GIT_INDEX_FILE, { force: true });
    }
  }

  writeCommit({ tree, parents, message, author, committer }: Omit<Commit, 'sha'>): string {
    const env = { ...identityEnv('AUTHOR', author), ...identityEnv('COMMITTER', committer) };
    return this.run(['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent])], message, env);
  }

  /** The tree of a merge, or null where the two conflict. */
  mergeTree(base: string, head: string): string | null {
    if (this.isAncestor(base, head)) return this.resolve(head, 'tree');
    return this.attempt(['merge-tree', '--write-tree', base, head]);
  }

  changedFiles(...revisions: string[]): { status: string; path: string }[] {
    const fields = this.run(['diff', '--name-status', '--no-renames', '-z', ...revisions]).split('\0');
    return fields.flatMap((status, index) => (index % 2 || !status ? [] : [{ status, path: fields[index + 1] ?? '' }]));
  }
}
