import { type Actor, announce, announceChange } from './announce.ts';
import { commentJson, issueJson, labelJson } from './json/issues.ts';
import { checkLength, found, Refusal, validationFailed } from './reply.ts';
import { type Comment, type Issue, newComment, type Repository, timestamp } from './world.ts';

const BODY_LIMIT = 65_536;
const TITLE_LIMIT = 256;

export function issueNumbered(repository: Repository, number: number | string): Issue {
  return found(repository.issues[Number(number) - 1]);
}

function record({ world, user }: Actor, issue: Issue, event: string, label?: string): void {
  issue.updatedAt = timestamp(world.now());
  issue.events.push({ id: world.nextId(), event, actor: user, label, createdAt: issue.updatedAt });
}

/** An issue that is not yet in its repository. */
export function draftIssue({ world, repository, user }: Actor, title: string, body: string): Issue {
  checkLength('Issue', 'title', title, TITLE_LIMIT);
  checkLength('Issue', 'body', body, BODY_LIMIT);
  const number = repository.issues.length + 1;
  return { ...newComment(world, user, body), number, title, state: 'open', labels: [], comments: [], events: [] };
}

export function openIssue(actor: Actor, title: string, body: string): Issue {
  const issue = draftIssue(actor, title, body);
  actor.repository.issues.push(issue);
  announceChange(actor, issue, 'opened');
  return issue;
}

export function editIssue(actor: Actor, issue: Issue, edit: { title?: string; body?: string | null }): void {
  checkLength('Issue', 'title', edit.title, TITLE_LIMIT);
  checkLength('Issue', 'body', edit.body, BODY_LIMIT);
  const changed = (['title', 'body'] as const).filter(
    (field) => edit[field] !== undefined && edit[field] !== issue[field],
  );
  if (changed.length === 0) return;
  const changes = Object.fromEntries(changed.map((field) => [field, { from: issue[field] }]));
  for (const field of changed) issue[field] = edit[field] ?? '';
  issue.updatedAt = timestamp(actor.world.now());
  announceChange(actor, issue, 'edited', { changes });
}

export function setState(actor: Actor, issue: Issue, state: Issue['state']): void {
  if (issue.state === state) return;
  const action = state === 'open' ? 'reopened' : 'closed';
  issue.state = state;
  record(actor, issue, action);
  announceChange(actor, issue, action);
}

export function addLabel(actor: Actor, issue: Issue, name: string): void {
  if (issue.labels.includes(name)) return;
  issue.labels.push(name);
  record(actor, issue, 'labeled', name);
  announceChange(actor, issue, 'labeled', { label: labelJson(actor.world, actor.repository, name) });
}

export function removeLabel(actor: Actor, issue: Issue, name: string): void {
  if (!issue.labels.includes(name)) throw new Refusal(404, 'Label does not exist');
  issue.labels.splice(issue.labels.indexOf(name), 1);
  record(actor, issue, 'unlabeled', name);
  announceChange(actor, issue, 'unlabeled', { label: labelJson(actor.world, actor.repository, name) });
}

export function checkCommentBody(body: string): void {
  if (!body.trim()) throw validationFailed('IssueComment', { field: 'body', message: 'Body cannot be blank' });
  checkLength('IssueComment', 'body', body, BODY_LIMIT);
}

function announceComment(actor: Actor, issue: Issue, comment: Comment, details: Record<string, unknown>): void {
  const { world, repository } = actor;
  announce(actor, 'issue_comment', {
    ...details,
    issue: issueJson(world, repository, issue),
    comment: commentJson(world, repository, issue, comment),
  });
}

export function addComment(actor: Actor, issue: Issue, body: string): Comment {
  checkCommentBody(body);
  const comment = newComment(actor.world, actor.user, body);
  issue.comments.push(comment);
  announceComment(actor, issue, comment, { action: 'created' });
  return comment;
}

export function commentWithId(repository: Repository, id: number | string): { issue: Issue; comment: Comment } {
  const all = repository.issues.flatMap((issue) => issue.comments.map((comment) => ({ issue, comment })));
  return found(all.find(({ comment }) => comment.id === Number(id)));
}

export function editComment(actor: Actor, issue: Issue, comment: Comment, body: string): void {
  checkCommentBody(body);
  const changes = { body: { from: comment.body } };
  Object.assign(comment, { body, updatedAt: timestamp(actor.world.now()) });
  announceComment(actor, issue, comment, { action: 'edited', changes });
}

export function deleteComment(actor: Actor, issue: Issue, comment: Comment): void {
  issue.comments.splice(issue.comments.indexOf(comment), 1);
  announceComment(actor, issue, comment, { action: 'deleted' });
}
