import { clip } from '../domain/text.ts';
import { type Account, isBot } from './accounts.ts';
import type { GitHub } from './app.ts';
import { optional, unlessMissing } from './errors.ts';

/** GitHub takes 65,536 characters in a comment or a pull request's body. */
export const MAX_BODY = 65_000;

/** An issue or pull request by its number, or a commit by its id. */
export type Thread = number | string;

/** A comment that exists once, however often it is written and by however many workers in turn. */
export interface StickyComment {
  write(text: string): Promise<void>;
}

interface Comment {
  id: number;
  body?: string;
  user?: Account | null;
}

interface CommentApi {
  list(): Promise<Comment[]>;
  create(body: string): Promise<{ data: Comment }>;
  update(id: number, body: string): Promise<{ data: Comment }>;
}

function commentApi({ octokit, repo }: GitHub, thread: Thread): CommentApi {
  if (typeof thread === 'number') {
    const issue = { ...repo, issue_number: thread };
    return {
      list: () => octokit.paginate(octokit.issues.listComments, { ...issue, per_page: 100 }),
      create: (body) => octokit.issues.createComment({ ...issue, body }),
      update: (id, body) => octokit.issues.updateComment({ ...repo, comment_id: id, body }),
    };
  }
  const commit = { ...repo, commit_sha: thread };
  return {
    list: () => octokit.paginate(octokit.repos.listCommentsForCommit, { ...commit, per_page: 100 }),
    create: (body) => octokit.repos.createCommitComment({ ...commit, body }),
    update: (id, body) => octokit.repos.updateCommitComment({ ...repo, comment_id: id, body }),
  };
}

export function stickyComment(github: GitHub, thread: Thread, name: string): StickyComment {
  const api = commentApi(github, thread);
  const marker = `<!-- agent-fix:${name} -->`;
  const isOurs = ({ user, body }: Comment): boolean => isBot(user) && Boolean(body?.startsWith(marker));
  let known: Comment | undefined;

  async function write(text: string): Promise<void> {
    const body = `${marker}\n${clip(text, MAX_BODY)}`;
    const existing = known ?? (await unlessMissing(api.list()))?.find(isOurs);
    if (existing?.body === body) return;
    // If the write fails we cannot know what GitHub holds, and must look again.
    known = undefined;
    const updated = existing && (await unlessMissing(api.update(existing.id, body)));
    known = { id: updated ? existing.id : (await api.create(body)).data.id, body };
  }

  // A commit's check run says the same, so its comment is one that we can do without.
  return { write: typeof thread === 'number' ? write : async (text) => void (await optional(write(text))) };
}

/** Shows at once that a command was heard, even when the queue is long. */
export async function acknowledge({ octokit, repo }: GitHub, commentId: number): Promise<void> {
  await optional(octokit.reactions.createForIssueComment({ ...repo, comment_id: commentId, content: 'eyes' }));
}
