import { isBot } from './accounts.ts';
import type { GitHub } from './app.ts';
import { optional } from './errors.ts';

export interface ReviewThread {
  /** Its first comment's. */
  id: number;
  path: string;
  /** Where it was started. */
  commit: string;
  line: number | undefined;
  /** A person had the last word. */
  awaitsReply: boolean;
  ourReplies: string[];
}

/** Replaces lines `first` to `last` of a file in the pull request's head. */
export interface Suggestion {
  path: string;
  first: number;
  last: number;
  lines: string[];
}

function markerOf(name: string): string {
  return `<!-- agent-fix:${name} -->`;
}

export async function listReviewThreads({ octokit, repo }: GitHub, number: number): Promise<ReviewThread[]> {
  const query = { ...repo, pull_number: number, per_page: 100 };
  const comments = (await optional(octokit.paginate(octokit.pulls.listReviewComments, query))) ?? [];
  return comments
    .filter((comment) => !comment.in_reply_to_id)
    .map(({ id, path, original_commit_id: commit, original_line: line }) => {
      const thread = comments.filter((comment) => (comment.in_reply_to_id ?? comment.id) === id);
      const ourReplies = thread.filter(({ user }) => isBot(user)).map(({ body }) => body);
      return { id, path, commit, line, awaitsReply: !isBot(thread.at(-1)?.user), ourReplies };
    });
}

/** Replies once for each `name`. */
export async function ensureThreadReply(
  { octokit, repo }: GitHub,
  number: number,
  thread: ReviewThread,
  name: string,
  text: string,
): Promise<void> {
  const marker = markerOf(name);
  if (thread.ourReplies.some((reply) => reply.startsWith(marker))) return;
  const reply = { ...repo, pull_number: number, comment_id: thread.id, body: `${marker}\n${text}` };
  await octokit.pulls.createReplyForReviewComment(reply);
}

function commentFor({ path, first, last, lines }: Suggestion): {
  path: string;
  line: number;
  side: string;
  body: string;
} {
  const longestRun = Math.max(2, ...(lines.join('\n').match(/`+/g) ?? []).map((run) => run.length));
  const fence = '`'.repeat(longestRun + 1);
  const range = first < last && { start_line: first, start_side: 'RIGHT' };
  return { path, line: last, side: 'RIGHT', ...range, body: [`${fence}suggestion`, ...lines, fence].join('\n') };
}

/** Posts one review for each `name`. False when GitHub will not take it. */
export async function ensureSuggestions(
  { octokit, repo }: GitHub,
  { number, commit }: { number: number; commit: string },
  review: { name: string; text: string; suggestions: readonly Suggestion[] },
): Promise<boolean> {
  const marker = markerOf(review.name);
  const pull = { ...repo, pull_number: number };
  const reviews = (await optional(octokit.paginate(octokit.pulls.listReviews, { ...pull, per_page: 100 }))) ?? [];
  if (reviews.some(({ user, body }) => isBot(user) && body.startsWith(marker))) return true;
  const fields = { commit_id: commit, body: `${marker}\n${review.text}`, comments: review.suggestions.map(commentFor) };
  return (await optional(octokit.pulls.createReview({ ...pull, ...fields, event: 'COMMENT' }))) !== null;
}
