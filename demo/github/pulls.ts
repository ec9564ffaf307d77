import { type Actor, announce, announceChange } from './announce.ts';
import { moveRef, refreshPull } from './branches.ts';
import { checkCommentBody, draftIssue, issueNumbered, setState } from './issues.ts';
import { pullJson, reviewCommentJson, reviewJson } from './json/issues.ts';
import { found, Refusal, validationFailed } from './reply.ts';
import {
  isPullRequest,
  newComment,
  type PullRequest,
  type Repository,
  type Review,
  type ReviewComment,
} from './world.ts';

export interface NewPullRequest {
  title: string;
  body?: string;
  /** A branch, or `owner:branch` for one in a fork. */
  head: string;
  base: string;
  draft?: boolean;
}

export interface NewReview {
  state: Review['state'];
  body?: string;
  /** Each starts a thread, or with `inReplyTo` continues one. */
  comments?: Pick<ReviewComment, 'body' | 'path' | 'line' | 'inReplyTo' | 'resolved'>[];
}

const CLOSING_KEYWORD = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? #(\d+)/gi;

export function pullNumbered(repository: Repository, number: number | string): PullRequest {
  const issue = issueNumbered(repository, number);
  return found(isPullRequest(issue) ? issue : null);
}

function findHead({ world, repository }: Actor, label: string): PullRequest['head'] {
  const [owner, ref = ''] = label.includes(':') ? label.split(':') : [repository.owner, label];
  const holder = world.repositories.find((other) => other.owner === owner && other.name === repository.name);
  const sha = holder?.git.branch(ref);
  if (!holder || !sha) throw validationFailed('PullRequest', { field: 'head', code: 'invalid' });
  return { repository: holder, ref, sha };
}

export function openPullRequest(actor: Actor, request: NewPullRequest): PullRequest {
  const { world, repository } = actor;
  const refuse = (message: string): Refusal => validationFailed('PullRequest', { message });
  const head = findHead(actor, request.head);
  const baseSha = repository.git.branch(request.base);
  if (!baseSha) throw validationFailed('PullRequest', { field: 'base', code: 'invalid' });
  const exists = repository.issues
    .filter(isPullRequest)
    .filter((pull) => pull.state === 'open' && pull.base.ref === request.base)
    .some((pull) => pull.head.repository === head.repository && pull.head.ref === head.ref);
  if (exists) throw refuse(`A pull request already exists for ${head.repository.owner}:${head.ref}.`);
  if (repository.git.isAncestor(head.sha, baseSha)) throw refuse(`No commits between ${request.base} and ${head.ref}`);
  if (request.draft && !repository.allowsDrafts)
    throw refuse('Draft pull requests are not supported in this repository.');

  const pull: PullRequest = {
    ...draftIssue(actor, request.title, request.body ?? ''),
    head,
    base: { ref: request.base, sha: baseSha },
    draft: request.draft ?? false,
    merged: false,
    mergeCommit: null,
    size: { commits: 0, additions: 0, deletions: 0, changed_files: 0 },
    reviews: [],
    reviewComments: [],
  };
  refreshPull(world, repository, pull);
  repository.issues.push(pull);
  announceChange(actor, pull, 'opened');
  return pull;
}

export function mergePullRequest(actor: Actor, pull: PullRequest): void {
  const { repository } = actor;
  if (pull.state !== 'open' || !pull.mergeCommit) throw new Refusal(405, 'Pull Request is not mergeable');
  pull.merged = true;
  setState(actor, pull, 'closed');
  moveRef(actor, `refs/heads/${pull.base.ref}`, pull.mergeCommit);
  if (pull.base.ref !== repository.defaultBranch) return;
  const messages = repository.git.log(`${pull.base.sha}..${pull.head.sha}`).map((commit) => commit.message);
  const prose = pull.body.replace(/(`+)[\s\S]*?\1/g, '');
  for (const [, number] of [prose, ...messages].join('\n').matchAll(CLOSING_KEYWORD)) {
    const issue = repository.issues[Number(number) - 1];
    if (issue) setState(actor, issue, 'closed');
  }
}

/** Like GitHub, this sends one webhook for the review and one for each of its comments. */
export function submitReview(actor: Actor, pull: PullRequest, { state, body = '', comments = [] }: NewReview): Review {
  const { world, repository, user } = actor;
  for (const comment of comments) checkCommentBody(comment.body);
  const commit = pull.head.sha;
  const review = { ...newComment(world, user, body), state, commit };
  const added = comments.map((comment) => ({
    ...newComment(world, user, ''),
    ...comment,
    reviewId: review.id,
    commit,
  }));
  pull.reviews.push(review);
  pull.reviewComments.push(...added);

  const subject = { pull_request: pullJson(world, repository, pull) };
  announce(actor, 'pull_request_review', {
    action: 'submitted',
    review: reviewJson(world, repository, pull, review),
    ...subject,
  });
  for (const comment of added) {
    const json = reviewCommentJson(world, repository, pull, comment);
    announce(actor, 'pull_request_review_comment', { action: 'created', comment: json, ...subject });
  }
  return review;
}

export function replyInThread(actor: Actor, pull: PullRequest, commentId: number, body: string): ReviewComment {
  const { path, line, inReplyTo } = found(pull.reviewComments.find(({ id }) => id === commentId));
  if (inReplyTo) throw validationFailed('PullRequestReviewComment', { field: 'in_reply_to', code: 'invalid' });
  submitReview(actor, pull, { state: 'commented', comments: [{ body, path, line, inReplyTo: commentId }] });
  return found(pull.reviewComments.at(-1));
}
