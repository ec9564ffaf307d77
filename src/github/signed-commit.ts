import type { GitHub } from './app.ts';

export interface TreeEntry {
  path: string;
  mode: string;
  /** Null deletes the file. */
  content: Buffer | null;
}

export interface SignedCommit {
  parent: string;
  /** A second parent. */
  merged?: string;
  parentTree: string;
  /** The tree that the entries must add up to. */
  tree: string;
  entries: TreeEntry[];
  message: string;
}

/** GitHub signs a commit that it makes for the App with no author given. Null if its tree is not the one wanted. */
export async function createSignedCommit({ octokit, repo }: GitHub, wanted: SignedCommit): Promise<string | null> {
  const entries = [];
  for (const { path, mode, content } of wanted.entries) {
    const blob =
      content && (await octokit.git.createBlob({ ...repo, content: content.toString('base64'), encoding: 'base64' }));
    entries.push({
      path,
      mode: (blob ? mode : '100644') as '100644',
      type: 'blob' as const,
      sha: blob?.data.sha ?? null,
    });
  }
  const { data: tree } = await octokit.git.createTree({ ...repo, base_tree: wanted.parentTree, tree: entries });
  if (tree.sha !== wanted.tree) return null;
  const commit = {
    ...repo,
    message: wanted.message,
    tree: tree.sha,
    parents: [wanted.parent, ...(wanted.merged ? [wanted.merged] : [])],
  };
  return (await octokit.git.createCommit(commit)).data.sha;
}
