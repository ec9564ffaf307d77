import type { Commit } from '../bare-repository.ts';
import type { Repository, World } from '../world.ts';
import { addresses, type Json, links, userJson } from './accounts.ts';

const FILE_STATUS: Record<string, string> = { A: 'added', D: 'removed', M: 'modified' };

function accountOf(world: World, email: string): Json | null {
  const login = /^\d+\+(.+)@users\.noreply\./.exec(email)?.[1];
  return login ? userJson(world, login) : null;
}

export function gitCommitJson(world: World, repository: Repository, commit: Commit): Json {
  const { api, web } = addresses(world, repository);
  const verified = repository.signedCommits.has(commit.sha);
  return {
    sha: commit.sha,
    node_id: `C_${commit.sha}`,
    url: `${api}/git/commits/${commit.sha}`,
    html_url: `${web}/commit/${commit.sha}`,
    author: commit.author,
    committer: commit.committer,
    message: commit.message,
    tree: { sha: commit.tree, url: `${api}/git/trees/${commit.tree}` },
    parents: commit.parents.map((sha) => ({ sha, url: `${api}/commits/${sha}`, html_url: `${web}/commit/${sha}` })),
    verification: {
      verified,
      reason: verified ? 'valid' : 'unsigned',
      signature: null,
      payload: null,
      verified_at: null,
    },
  };
}

export function commitJson(world: World, repository: Repository, commit: Commit): Json {
  const { sha, node_id, html_url, parents, ...details } = gitCommitJson(world, repository, commit);
  const url = `${addresses(world, repository).api}/commits/${sha}`;
  return {
    sha,
    node_id,
    url,
    html_url,
    comments_url: `${url}/comments`,
    commit: { ...details, comment_count: 0 },
    author: accountOf(world, commit.author.email),
    committer: accountOf(world, commit.committer.email),
    parents,
  };
}

/** A commit as pushes and workflow runs describe it. */
export function headCommitJson(world: World, repository: Repository, commit: Commit): Json {
  return {
    id: commit.sha,
    tree_id: commit.tree,
    distinct: true,
    message: commit.message,
    timestamp: commit.committer.date,
    url: `${addresses(world, repository).web}/commit/${commit.sha}`,
    author: { name: commit.author.name, email: commit.author.email },
    committer: { name: commit.committer.name, email: commit.committer.email },
  };
}

export function filesJson(world: World, repository: Repository, range: string): Json[] {
  const { git } = repository;
  const head = range.split(/\.{2,3}/).at(-1) ?? range;
  return git.changedFiles(range).map(({ status, path }) => {
    const diff = git.run(['diff', range, '--', path]);
    const patch = diff.includes('\n@@') ? diff.slice(diff.indexOf('\n@@') + 1) : undefined;
    const count = (sign: string): number => patch?.split('\n').filter((line) => line.startsWith(sign)).length ?? 0;
    return {
      ...links(addresses(world, repository).api, 'blob raw contents'),
      sha: git.entry(head, path)?.sha ?? null,
      changes: count('+') + count('-'),
      filename: path,
      status: FILE_STATUS[status] ?? 'changed',
      additions: count('+'),
      deletions: count('-'),
      patch,
    };
  });
}
