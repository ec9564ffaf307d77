import { clip } from '../domain/text.ts';
import { canWrite } from './access.ts';
import { type Account, isBot } from './accounts.ts';
import type { GitHub } from './app.ts';
import { optional } from './errors.ts';
import { issueText, visibleText } from './user-text.ts';

const MAX_FEEDBACK = 40_000;
const MAX_DISCUSSION = 12_000;
const BARE_COMMAND = /^\/agent-fix( \w+)?$/i;
/** The rendered HTML holds the only addresses at which an App can fetch a private repository's images. */
const WITH_HTML = { mediaType: { format: 'full' } };

interface Remark {
  user: Account | null | undefined;
  place: string;
  body: string | null | undefined;
  html?: string;
  updatedAt?: string;
}

/** An issue or a pull request, with what was said under it. */
export interface Discussion {
  /** Its title and body. */
  text: string;
  comments: string;
  /** All of it as GitHub renders it. */
  html: string;
  byBot: boolean;
  /** Its author is a person without write access, or a bot, which may pass on anyone's words. */
  byOutsider: boolean;
}

/** Anyone can comment on a public repository, so only writers' words, and those that `admits` lets in, reach the model. */
async function heardAmong(github: GitHub, remarks: Remark[], admits?: (remark: Remark) => boolean): Promise<Remark[]> {
  const writers = new Map<string, boolean>();
  const heard: Remark[] = [];
  for (const remark of remarks) {
    const { user } = remark;
    const body = visibleText(remark.body ?? '');
    if (!user?.login || isBot(user) || !body || BARE_COMMAND.test(body)) continue;
    if (!writers.has(user.login)) writers.set(user.login, await canWrite(github, user.login));
    if (writers.get(user.login) || admits?.(remark)) heard.push({ ...remark, body });
  }
  return heard;
}

function render(remarks: readonly Remark[], limit: number): string {
  return clip(remarks.map(({ user, place, body }) => `${user?.login} ${place}:\n${body}`).join('\n\n'), limit);
}

async function conversation({ octokit, repo }: GitHub, number: number): Promise<Remark[]> {
  const query = { ...repo, ...WITH_HTML, issue_number: number, per_page: 100 };
  const comments = (await optional(octokit.paginate(octokit.issues.listComments, query))) ?? [];
  return comments.map(({ user, body, body_html: html, updated_at: updatedAt }) => ({
    user,
    body,
    html,
    updatedAt,
    place: 'commented',
  }));
}

/** A pull request's reviews, its review threads with their replies, and its conversation. */
export async function readReviews(github: GitHub, number: number): Promise<string> {
  const { octokit, repo } = github;
  const pull = { ...repo, pull_number: number, per_page: 100 };
  const reviews = (await optional(octokit.paginate(octokit.pulls.listReviews, pull))) ?? [];
  const inline = (await optional(octokit.paginate(octokit.pulls.listReviewComments, pull))) ?? [];
  const threaded = inline.toSorted((a, b) => (a.in_reply_to_id ?? a.id) - (b.in_reply_to_id ?? b.id) || a.id - b.id);
  const remarks = [
    ...reviews
      .filter(({ state }) => state !== 'DISMISSED')
      .map(({ user, body }) => ({ user, body, place: 'reviewed' })),
    ...threaded.map(({ id, in_reply_to_id: root, user, body, path, line }) => ({
      user,
      body,
      place: `in thread ${root ?? id}, on ${line ? `${path}:${line}` : `an earlier version of ${path}`}`,
    })),
    ...(await conversation(github, number)),
  ];
  return render(await heardAmong(github, remarks), MAX_FEEDBACK);
}

/**
 * Null when GitHub does not show it. Its author is heard as far as a maintainer could have read them at `askedAt`;
 * without that time, no comment is read.
 */
export async function readDiscussion(github: GitHub, number: number, askedAt?: Date): Promise<Discussion | null> {
  const found = await optional(github.octokit.issues.get({ ...github.repo, ...WITH_HTML, issue_number: number }));
  if (!found) return null;
  const { user: author, body_html: html = '' } = found.data;
  const wasSeen = ({ user, updatedAt = '' }: Remark): boolean =>
    user?.login === author?.login && Date.parse(updatedAt) <= Number(askedAt);
  const heard = askedAt ? await heardAmong(github, await conversation(github, number), wasSeen) : [];
  const byBot = isBot(author);
  return {
    text: issueText(found.data),
    comments: render(heard, MAX_DISCUSSION),
    html: [html, ...heard.map((remark) => remark.html)].join('\n'),
    byBot,
    byOutsider: byBot || !(author?.login && (await canWrite(github, author.login))),
  };
}
