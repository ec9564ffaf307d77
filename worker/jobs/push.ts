import { codeSpan, inertTitle } from '../../src/domain/markdown.ts';
import { oneLine } from '../../src/domain/text.ts';
import { branchRules, isProtected } from '../../src/github/access.ts';
import { isRefusal, optional } from '../../src/github/errors.ts';
import { createSignedCommit, type TreeEntry } from '../../src/github/signed-commit.ts';
import { GitError } from '../code/git/run-git.ts';
import { paragraphs } from '../report/parts.ts';
import type { Assignment } from './assignment.ts';
import { type Candidate, treeOf } from './candidate.ts';
import type { Run } from './context.ts';
import { quotedError, RERUN } from './ending.ts';
import { holdIfUnread } from './hold.ts';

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
  // Built on the merged branch, the tree needs none of that branch's workflow files from us.
  const start = candidate.merged ?? parent;
  const entries: TreeEntry[] = [];
  for (const { path, oldPath, status, mode } of await repository.changes(start, tree)) {
    if (oldPath) entries.push({ path: oldPath, mode, content: null });
    const content = status === 'deleted' ? null : await repository.git(['cat-file', 'blob', `${tree}:${path}`]);
    entries.push({ path, mode, content });
  }
  const parentTree = await treeOf(run, start);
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
  if (!(error instanceof GitError)) return isRefusal(error);
  // GitHub words its own slowness as a refusal, but takes the same push a little later.
  if (/Unable to determine if workflow can be created or updated/.test(error.stderr)) return false;
  return /\[remote rejected]|returned error: 403/.test(error.stderr);
}

function adviceOn(error: unknown, base: string): string {
  return error instanceof GitError && error.stderr.includes('without `workflows` permission')
    ? `GitHub refused the push, as the fix builds on a version of a workflow file that no branch has now. Bring ${codeSpan(base)} up to date and comment ${RERUN}, or apply the fix yourself.`
    : 'GitHub refused the push. Please fix what it names, or apply the patch yourself.';
}

/** Puts the candidate on the branch, which is at `tip`. Returns null, or in Markdown why it cannot be pushed. */
export async function pushCandidate(
  run: Run,
  assignment: Assignment,
  tip: string | null,
  candidate: Candidate,
  title: string,
): Promise<string | null> {
  const { branch, base } = assignment;
  const changes = await run.clone.repository.changes(candidate.merged ?? candidate.parent, candidate.tree);
  if (changes.flatMap(({ path, oldPath }) => [path, oldPath]).some((path) => path?.startsWith('.github/workflows/'))) {
    return 'The fix changes a workflow file, which the App has no permission to push. Please apply it yourself.';
  }
  const held = await holdIfUnread(run, assignment, candidate.parent);
  if (held) return held;
  const message = await commitMessage(run, title);
  const rules = [...(await branchRules(run.github, base)), ...(await branchRules(run.github, branch))];
  const sign = (): Promise<boolean> => pushSigned(run, branch, tip, candidate, message);
  try {
    if (rules.includes('required_signatures')) {
      if (await sign()) return null;
      return 'Commits here must be signed, and GitHub could not sign the tree that was proven. Please apply it yourself.';
    }
    // Classic protection may require signatures too. It would take our push, and then block the merge.
    const signed = (await isProtected(run.github, base)) && (await optional(sign()));
    if (!signed) await pushWithGit(run, branch, tip, candidate, message);
    return null;
  } catch (error) {
    // If the branch has just moved, the job's retry builds on where it is now.
    if ((await run.clone.tip(branch)) !== tip) throw new Error(`${branch} moved during the push`, { cause: error });
    if (!wasRejected(error)) throw error;
    return paragraphs(adviceOn(error, base), quotedError(error));
  }
}
