import { inertTitle } from '../../src/domain/markdown.ts';
import { oneLine } from '../../src/domain/text.ts';
import { branchRules } from '../../src/github/access.ts';
import { isRefusal } from '../../src/github/errors.ts';
import { createSignedCommit, type TreeEntry } from '../../src/github/signed-commit.ts';
import { GitError } from '../code/git/run-git.ts';
import { paragraphs } from '../report/parts.ts';
import type { Assignment } from './assignment.ts';
import { type Candidate, treeOf } from './candidate.ts';
import type { Run } from './context.ts';
import { quotedError } from './ending.ts';

/** Enough of the run id to know our commit again, and too little to open the run's page. */
function trailerOf({ job }: Run): string {
  return `Agent-Fix-Run: ${job.runId.slice(0, 24)}`;
}

/** The commit that an earlier try of this job pushed, if any. */
export async function findOwnCommit(run: Run, start: string, tip: string | null): Promise<string | null> {
  if (tip === null) return null;
  await run.clone.fetch(tip);
  const search = ['--fixed-strings', `--grep=${trailerOf(run)}`, '--format=%H', '-1'];
  return (await run.clone.read('log', ...search, `${start}..${tip}`)) || null;
}

async function commitMessage(run: Run, title: string): Promise<string> {
  const { name, email } = await run.github.identity();
  const signOff =
    run.config.pullRequests.signOff || run.clone.requiresSignOff ? `\nSigned-off-by: ${name} <${email}>` : '';
  return `${inertTitle(oneLine(title, 200))}\n\n${trailerOf(run)}${signOff}\n`;
}

async function pushWithGit(
  run: Run,
  branch: string,
  tip: string | null,
  candidate: Candidate,
  message: string,
): Promise<void> {
  const { name, email } = await run.github.identity();
  const env = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email };
  const args = [
    'commit-tree',
    candidate.tree,
    '-p',
    candidate.parent,
    ...(candidate.merged ? ['-p', candidate.merged] : []),
  ];
  const commit = (await run.clone.repository.git(args, { env, stdin: message })).toString().trim();
  await run.clone.push(commit, branch, tip);
}

/** False when GitHub built another tree from the same files. */
async function pushSigned(
  run: Run,
  branch: string,
  tip: string | null,
  candidate: Candidate,
  message: string,
): Promise<boolean> {
  const { repository } = run.clone;
  const { parent, tree } = candidate;
  const entries: TreeEntry[] = [];
  for (const { path, oldPath, status, mode } of await repository.changes(parent, tree)) {
    if (oldPath) entries.push({ path: oldPath, mode, content: null });
    const content = status === 'deleted' ? null : await repository.git(['cat-file', 'blob', `${tree}:${path}`]);
    entries.push({ path, mode, content });
  }
  const parentTree = await treeOf(run, parent);
  const sha = await createSignedCommit(run.github, {
    parent,
    merged: candidate.merged,
    parentTree,
    tree,
    entries,
    message,
  });
  if (!sha) return false;
  const { octokit, repo } = run.github;
  if (tip === null) await octokit.git.createRef({ ...repo, ref: `refs/heads/${branch}`, sha });
  else await octokit.git.updateRef({ ...repo, ref: `heads/${branch}`, sha, force: tip !== parent });
  return true;
}

/** Git has one exit status for every fault, so only its words tell a refusal by a rule or for lack of a right. */
export function wasRejected(error: unknown): boolean {
  return isRefusal(error) || (error instanceof GitError && /\[remote rejected]|returned error: 403/.test(error.stderr));
}

/** Puts the candidate on the branch, which is at `tip`. Returns null, or in Markdown why it cannot be pushed. */
export async function pushCandidate(
  run: Run,
  { branch, base }: Assignment,
  tip: string | null,
  candidate: Candidate,
  title: string,
): Promise<string | null> {
  const changes = await run.clone.repository.changes(candidate.merged ?? candidate.parent, candidate.tree);
  if (changes.flatMap(({ path, oldPath }) => [path, oldPath]).some((path) => path?.startsWith('.github/workflows/'))) {
    return 'The fix changes a workflow file, which the App has no permission to push. Please apply it yourself.';
  }
  const message = await commitMessage(run, title);
  const rules = [...(await branchRules(run.github, base)), ...(await branchRules(run.github, branch))];
  try {
    if (!rules.includes('required_signatures')) await pushWithGit(run, branch, tip, candidate, message);
    else if (!(await pushSigned(run, branch, tip, candidate, message))) {
      return 'Commits here must be signed, and GitHub could not sign the tree that was proven. Please apply it yourself.';
    }
    return null;
  } catch (error) {
    // If the branch has just moved, the job's retry builds on where it is now.
    if ((await run.clone.tip(branch)) !== tip) throw new Error(`${branch} moved during the push`, { cause: error });
    if (!wasRejected(error)) throw error;
    return paragraphs(
      'GitHub refused the push. Please mend what it names, or apply the fix yourself.',
      quotedError(error),
    );
  }
}
