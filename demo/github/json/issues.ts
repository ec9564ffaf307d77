import {
  type Comment,
  type Issue,
  isPullRequest,
  type PullRequest,
  type Repository,
  type Review,
  type ReviewComment,
  type World,
} from '../world.ts';
import {
  addresses,
  appJson,
  each,
  identifiers,
  idOfName,
  type Json,
  links,
  repositoryJson,
  userJson,
} from './accounts.ts';

export const REACTIONS = ['+1', '-1', 'laugh', 'confused', 'heart', 'hooray', 'eyes', 'rocket'] as const;

function hrefs(targets: Record<string, string>): Json {
  return Object.fromEntries(Object.entries(targets).map(([name, href]) => [name, { href }]));
}

function authored(world: World, repository: Repository, comment: Comment, url: string): Json {
  const counts = REACTIONS.map((name) => [name, comment.reactions.filter((given) => given === name).length]);
  return {
    url,
    user: userJson(world, comment.user),
    body: comment.body,
    author_association: repository.roles[comment.user] ? 'COLLABORATOR' : 'NONE',
    performed_via_github_app: comment.user.endsWith('[bot]') ? appJson(world, comment.user.replace('[bot]', '')) : null,
    reactions: { url: `${url}/reactions`, total_count: comment.reactions.length, ...Object.fromEntries(counts) },
    created_at: comment.createdAt,
    updated_at: comment.updatedAt,
  };
}

function webAddress(world: World, repository: Repository, issue: Issue): string {
  return `${addresses(world, repository).web}/${isPullRequest(issue) ? 'pull' : 'issues'}/${issue.number}`;
}

export function labelJson(world: World, repository: Repository, name: string): Json {
  const url = `${addresses(world, repository).api}/labels/${encodeURIComponent(name)}`;
  return {
    ...identifiers('LA', idOfName(name)),
    url,
    name,
    color: 'ededed',
    default: false,
    description: '',
    ...each('archived_at archived_by', null),
  };
}

export function issueJson(world: World, repository: Repository, issue: Issue): Json {
  const { api } = addresses(world, repository);
  const url = `${api}/issues/${issue.number}`;
  const web = webAddress(world, repository, issue);
  const closedAt = issue.state === 'closed' ? issue.updatedAt : null;
  const pull = isPullRequest(issue) && {
    draft: issue.draft,
    pull_request: {
      url: `${api}/pulls/${issue.number}`,
      html_url: web,
      ...links(web, 'diff patch'),
      merged_at: issue.merged ? closedAt : null,
    },
  };
  return {
    ...identifiers('I', issue.id),
    ...authored(world, repository, issue, url),
    ...links(url, 'labels comments events'),
    ...pull,
    repository_url: api,
    html_url: web,
    number: issue.number,
    title: issue.title,
    body: issue.body || null,
    state: issue.state,
    labels: issue.labels.map((name) => labelJson(world, repository, name)),
    comments: issue.comments.length,
    closed_at: closedAt,
    locked: false,
    active_lock_reason: null,
    assignee: null,
    assignees: [],
    milestone: null,
  };
}

export function commentJson(world: World, repository: Repository, issue: Issue, comment: Comment): Json {
  const { api } = addresses(world, repository);
  return {
    ...identifiers('IC', comment.id),
    ...authored(world, repository, comment, `${api}/issues/comments/${comment.id}`),
    html_url: `${webAddress(world, repository, issue)}#issuecomment-${comment.id}`,
    issue_url: `${api}/issues/${issue.number}`,
  };
}

export function commitCommentJson(world: World, repository: Repository, comment: Comment & { sha: string }): Json {
  const { api, web } = addresses(world, repository);
  return {
    ...identifiers('CC', comment.id),
    ...authored(world, repository, comment, `${api}/comments/${comment.id}`),
    html_url: `${web}/commit/${comment.sha}#commitcomment-${comment.id}`,
    commit_id: comment.sha,
    ...each('position line path', null),
  };
}

export function pullJson(world: World, repository: Repository, pull: PullRequest): Json {
  const { pull_request: _, reactions: __, ...issue } = issueJson(world, repository, pull);
  const url = `${addresses(world, repository).api}/pulls/${pull.number}`;
  const related = ['self', 'html', 'issue', 'comments', 'review_comments', 'review_comment', 'commits', 'statuses'];
  const side = (holder: Repository, { ref, sha }: PullRequest['base']): Json => ({
    label: `${holder.owner}:${ref}`,
    ref,
    sha,
    user: userJson(world, holder.owner),
    repo: repositoryJson(world, holder),
  });
  return {
    ...issue,
    ...identifiers('PR', pull.id),
    ...links(url, 'commits review_comments review_comment statuses diff patch'),
    _links: hrefs(Object.fromEntries(related.map((name) => [name, url]))),
    url,
    issue_url: issue.url,
    head: side(pull.head.repository, pull.head),
    base: side(repository, pull.base),
    merged: pull.merged,
    merged_at: pull.merged ? issue.closed_at : null,
    merged_by: null,
    merge_commit_sha: pull.mergeCommit,
    mergeable: pull.mergeCommit !== null,
    mergeable_state: pull.mergeCommit ? 'clean' : 'dirty',
    maintainer_can_modify: false,
    auto_merge: null,
    requested_reviewers: [],
    requested_teams: [],
    review_comments: pull.reviewComments.length,
    ...pull.size,
  };
}

/** The state is as webhooks spell it; REST has it in capitals. */
export function reviewJson(world: World, repository: Repository, pull: PullRequest, review: Review): Json {
  const pullUrl = `${addresses(world, repository).api}/pulls/${pull.number}`;
  const web = `${webAddress(world, repository, pull)}#pullrequestreview-${review.id}`;
  const { user, author_association } = authored(world, repository, review, pullUrl);
  return {
    ...identifiers('PRR', review.id),
    user,
    author_association,
    body: review.body || null,
    state: review.state,
    commit_id: review.commit,
    submitted_at: review.createdAt,
    html_url: web,
    pull_request_url: pullUrl,
    _links: hrefs({ html: web, pull_request: pullUrl }),
  };
}

export function reviewCommentJson(
  world: World,
  repository: Repository,
  pull: PullRequest,
  comment: ReviewComment,
): Json {
  const { api } = addresses(world, repository);
  const url = `${api}/pulls/comments/${comment.id}`;
  const web = `${webAddress(world, repository, pull)}#discussion_r${comment.id}`;
  const originalLine = comment.line ?? 1;
  return {
    ...identifiers('PRRC', comment.id),
    ...authored(world, repository, comment, url),
    _links: hrefs({ self: url, html: web, pull_request: `${api}/pulls/${pull.number}` }),
    html_url: web,
    pull_request_url: `${api}/pulls/${pull.number}`,
    pull_request_review_id: comment.reviewId,
    in_reply_to_id: comment.inReplyTo,
    path: comment.path,
    diff_hunk: `@@ -${originalLine} +${originalLine} @@`,
    commit_id: comment.commit,
    original_commit_id: comment.commit,
    line: comment.line,
    original_line: originalLine,
    position: comment.line,
    original_position: originalLine,
    side: 'RIGHT',
    start_line: null,
    original_start_line: null,
    start_side: null,
  };
}
