import { caseIdOfBranch } from '../domain/job.ts';
import { oneLine } from '../domain/text.ts';
import type { GitHub } from './app.ts';
import { optional, statusOf, unlessMissing } from './errors.ts';

export interface Pull {
  number: number;
  nodeId: string;
  url: string;
  state: 'open' | 'merged' | 'closed';
  /** We closed it ourselves, which is not a person's no. It may have been reopened since. */
  retired: boolean;
  draft: boolean;
  title: string;
  body: string;
  branch: string;
  commit: string;
  base: string;
  fork: boolean;
}

export type PullLink = Pick<Pull, 'number' | 'url'>;

export interface NewPull {
  branch: string;
  base: string;
  title: string;
  body: string;
  draft: boolean;
}

interface PullData {
  number: number;
  node_id: string;
  html_url: string;
  state: string;
  draft?: boolean;
  title: string;
  body: string | null;
  merged?: boolean;
  merged_at: string | null;
  head: { ref: string; sha: string; repo?: { id: number } | null };
  base: { ref: string };
}

const MAX_TITLE = 250;
/** Why we closed a pull request is kept in its body, where it outlasts our own records. */
const CLOSING_MARKS = { retired: '<!-- agent-fix:retired -->', applied: '<!-- agent-fix:applied -->' };

function pullOf({ repositoryId }: GitHub, data: PullData): Pull {
  const ended = data.merged || data.merged_at || data.body?.includes(CLOSING_MARKS.applied) ? 'merged' : 'closed';
  // A deleted fork leaves null here.
  const from = data.head.repo === null ? null : data.head.repo?.id;
  return {
    number: data.number,
    nodeId: data.node_id,
    url: data.html_url,
    state: data.state === 'closed' ? ended : 'open',
    retired: data.body?.includes(CLOSING_MARKS.retired) ?? false,
    draft: data.draft ?? false,
    title: data.title,
    body: data.body ?? '',
    branch: data.head.ref,
    commit: data.head.sha,
    base: data.base.ref,
    fork: from !== undefined && from !== repositoryId,
  };
}

/** Null for anyone else's pull request, even one from a fork's branch that is named like ours. */
export function caseIdOfPull(pull: Pull): string | null {
  return pull.fork ? null : caseIdOfBranch(pull.branch);
}

export async function getPull(github: GitHub, number: number): Promise<Pull> {
  return pullOf(github, (await github.octokit.pulls.get({ ...github.repo, pull_number: number })).data);
}

export async function listOpenPulls(github: GitHub): Promise<Pull[]> {
  const { octokit, repo } = github;
  const pulls = await unlessMissing(octokit.paginate(octokit.pulls.list, { ...repo, state: 'open', per_page: 100 }));
  return (pulls ?? []).map((data) => pullOf(github, data)).filter((pull) => pull.state === 'open');
}

/** The open pull request from one of the repository's own branches, or else the latest. */
export async function findPull(github: GitHub, branch: string): Promise<Pull | null> {
  const { octokit, repo } = github;
  const query = { ...repo, head: `${repo.owner}:${branch}`, state: 'all' as const, per_page: 100 };
  const data = (await unlessMissing(octokit.pulls.list(query)))?.data ?? [];
  const pulls = data.map((each) => pullOf(github, each)).filter((pull) => pull.branch === branch && !pull.fork);
  return pulls.find((pull) => pull.state === 'open') ?? pulls[0] ?? null;
}

export async function ensurePull(github: GitHub, wanted: NewPull): Promise<PullLink> {
  const existing = await findPull(github, wanted.branch);
  if (existing) return existing;
  const { branch: head, base, title, body, draft } = wanted;
  try {
    const fields = { ...github.repo, head, base, title: oneLine(title, MAX_TITLE), body, draft };
    const { data } = await github.octokit.pulls.create(fields);
    return { number: data.number, url: data.html_url };
  } catch (error) {
    if (statusOf(error) !== 422) throw error;
    // Either it exists after all, or the repository's plan has no drafts.
    const pull = draft ? await ensurePull(github, { ...wanted, draft: false }) : await findPull(github, head);
    if (!pull) throw error;
    return pull;
  }
}

export async function ensurePullBody({ octokit, repo }: GitHub, pull: Pull, body: string): Promise<void> {
  if (pull.body !== body) await octokit.pulls.update({ ...repo, pull_number: pull.number, body });
}

export async function ensurePullTitle({ octokit, repo }: GitHub, pull: Pull, wanted: string): Promise<void> {
  const title = oneLine(wanted, MAX_TITLE);
  if (pull.title !== title) await octokit.pulls.update({ ...repo, pull_number: pull.number, title });
}

/** GitHub may have closed it a moment ago, as it does once the target branch has its commits or is gone. */
export async function closeOwnPull(github: GitHub, { number }: Pull, why: keyof typeof CLOSING_MARKS): Promise<void> {
  const { state, body } = await getPull(github, number);
  if (state === 'merged') return;
  const fields = { body: `${body}\n${CLOSING_MARKS[why]}`, ...(state === 'open' && { state: 'closed' as const }) };
  await github.octokit.pulls.update({ ...github.repo, pull_number: number, ...fields });
}

/** Only GraphQL can do this. The body leads with the verdict, so a refusal loses nothing. */
export async function ensureDraft({ octokit }: GitHub, pull: Pull): Promise<void> {
  if (pull.draft) return;
  const query = 'mutation($id: ID!) { convertPullRequestToDraft(input: {pullRequestId: $id}) { clientMutationId } }';
  await optional(octokit.graphql(query, { id: pull.nodeId })).catch((error: unknown) => {
    if (statusOf(error) !== null) throw error;
  });
}
