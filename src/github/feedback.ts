import { clip } from '../domain/text.ts';
import { canWrite } from './access.ts';
import { type Account, isBot } from './accounts.ts';
import type { GitHub } from './app.ts';
import { optional } from './errors.ts';
import { findIssue } from './issues.ts';
import { visibleText } from './user-text.ts';

const MAX_FEEDBACK = 40_000;

interface Remark {
  user: Account | null | undefined;
  place: string;
  body: string | null | undefined;
}

/** Anyone can comment on a public repository, so only writers' words, and the reporter's, reach the model. */
async function render(github: GitHub, remarks: Remark[], reporter?: string): Promise<string> {
  const heard = new Map<string, boolean>(reporter ? [[reporter, true]] : []);
  const paragraphs: string[] = [];
  for (const { user, place, body } of remarks) {
    const words = visibleText(body ?? '');
    if (!user?.login || isBot(user) || !words) continue;
    if (!heard.has(user.login)) heard.set(user.login, await canWrite(github, user.login));
    if (heard.get(user.login)) paragraphs.push(`${user.login} ${place}:\n${words}`);
  }
  return clip(paragraphs.join('\n\n'), MAX_FEEDBACK);
}

async function conversation({ octokit, repo }: GitHub, number: number): Promise<Remark[]> {
  const query = { ...repo, issue_number: number, per_page: 100 };
  const comments = (await optional(octokit.paginate(octokit.issues.listComments, query))) ?? [];
  return comments.map(({ user, body }) => ({ user, body, place: 'commented' }));
}

/** A pull request's reviews, its review threads with their replies, and its conversation. */
export async function readReviews(github: GitHub, number: number): Promise<string> {
  const { octokit, repo } = github;
  const pull = { ...repo, pull_number: number, per_page: 100 };
  const reviews = (await optional(octokit.paginate(octokit.pulls.listReviews, pull))) ?? [];
  const inline = (await optional(octokit.paginate(octokit.pulls.listReviewComments, pull))) ?? [];
  const threaded = inline.toSorted((a, b) => (a.in_reply_to_id ?? a.id) - (b.in_reply_to_id ?? b.id) || a.id - b.id);
  return render(github, [
    ...reviews
      .filter(({ state }) => state !== 'DISMISSED')
      .map(({ user, body }) => ({ user, body, place: 'reviewed' })),
    ...threaded.map(({ user, body, path, line }) => ({
      user,
      body,
      place: line ? `on ${path}:${line}` : `on an earlier version of ${path}`,
    })),
    ...(await conversation(github, number)),
  ]);
}

/** An issue's conversation, which holds the answers when we asked for more. */
export async function readDiscussion(github: GitHub, number: number): Promise<string> {
  const issue = await findIssue(github, number);
  return render(github, await conversation(github, number), issue?.reporter);
}
