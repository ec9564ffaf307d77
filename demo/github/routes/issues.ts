import { z } from 'zod';
import {
  addComment,
  addLabel,
  commentWithId,
  deleteComment,
  editComment,
  editIssue,
  issueNumbered,
  openIssue,
  removeLabel,
  setState,
} from '../issues.ts';
import { each, identifiers, userJson } from '../json/accounts.ts';
import { commentJson, issueJson, labelJson, REACTIONS } from '../json/issues.ts';
import { created, NO_CONTENT, ok, page, parseRequest, type Reply } from '../reply.ts';
import { type RepositoryCall, type Route, repositoryRoute } from '../router.ts';
import { type Comment, type Issue, timestamp } from '../world.ts';
import { bodySchema } from './repositories.ts';

const READ = 'issues=read; pull_requests=read';
const WRITE = 'issues=write; pull_requests=write';
const editSchema = z.object({
  title: z.string().optional(),
  body: z.string().nullish(),
  state: z.enum(['open', 'closed']).optional(),
});

/** Those in the state that the query asks for, newest first unless it says otherwise. */
export function listed<Item extends Issue>(issues: Item[], { searchParams }: URL): Item[] {
  const state = searchParams.get('state') ?? 'open';
  const matching = issues.filter((issue) => state === 'all' || issue.state === state);
  return searchParams.get('direction') === 'asc' ? matching : matching.reverse();
}

export function applyEdit(call: RepositoryCall, issue: Issue): void {
  const { state, ...edit } = parseRequest(editSchema, call.body);
  editIssue(call, issue, edit);
  if (state) setState(call, issue, state);
}

export function react({ world, user, body }: RepositoryCall, subject: Comment): Reply {
  const { content } = parseRequest(z.object({ content: z.enum(REACTIONS) }), body);
  const known = subject.reactions.includes(content);
  if (!known) subject.reactions.push(content);
  return {
    status: known ? 200 : 201,
    json: {
      ...identifiers('RE', world.nextId()),
      created_at: timestamp(world.now()),
      content,
      user: userJson(world, user),
    },
  };
}

function issueRoute(spec: string, needed: string, handle: (call: RepositoryCall, issue: Issue) => Reply): Route {
  return repositoryRoute(spec, needed, (call) => handle(call, issueNumbered(call.repository, call.param('number'))));
}

function commentRoute(
  spec: string,
  needed: string,
  handle: (call: RepositoryCall, issue: Issue, comment: Comment) => Reply,
): Route {
  return repositoryRoute(spec, needed, (call) => {
    const { issue, comment } = commentWithId(call.repository, call.param('id'));
    return handle(call, issue, comment);
  });
}

function labelsOf({ world, repository }: RepositoryCall, issue: Issue): Reply {
  return ok(issue.labels.map((name) => labelJson(world, repository, name)));
}

function listIssues({ world, repository, url }: RepositoryCall): Reply {
  const labels = url.searchParams.get('labels')?.split(',') ?? [];
  const creator = url.searchParams.get('creator');
  const issues = listed(repository.issues, url)
    .filter((issue) => labels.every((label) => issue.labels.includes(label)))
    .filter((issue) => creator === null || issue.user === creator);
  return page(url, issues, (issue) => issueJson(world, repository, issue));
}

export function issueRoutes(): Route[] {
  return [
    commentRoute('GET /issues/comments/{id}', READ, ({ world, repository }, issue, comment) =>
      ok(commentJson(world, repository, issue, comment)),
    ),
    commentRoute('PATCH /issues/comments/{id}', WRITE, (call, issue, comment) => {
      editComment(call, issue, comment, parseRequest(bodySchema, call.body).body);
      return ok(commentJson(call.world, call.repository, issue, comment));
    }),
    commentRoute('DELETE /issues/comments/{id}', WRITE, (call, issue, comment) => {
      deleteComment(call, issue, comment);
      return NO_CONTENT;
    }),
    commentRoute('POST /issues/comments/{id}/reactions', WRITE, (call, _issue, comment) => react(call, comment)),
    repositoryRoute('GET /issues', 'issues=read', listIssues),
    repositoryRoute('POST /issues', 'issues=write', (call) => {
      const { title, body } = parseRequest(editSchema.required({ title: true }), call.body);
      return created(issueJson(call.world, call.repository, openIssue(call, title, body ?? '')));
    }),
    issueRoute('GET /issues/{number}', READ, ({ world, repository }, issue) => ok(issueJson(world, repository, issue))),
    issueRoute('PATCH /issues/{number}', WRITE, (call, issue) => {
      applyEdit(call, issue);
      return ok(issueJson(call.world, call.repository, issue));
    }),
    issueRoute('GET /issues/{number}/comments', READ, ({ world, repository, url }, issue) => {
      const recent = issue.comments.filter(({ updatedAt }) => updatedAt >= (url.searchParams.get('since') ?? ''));
      return page(url, recent, (comment) => commentJson(world, repository, issue, comment));
    }),
    issueRoute('POST /issues/{number}/comments', WRITE, (call, issue) => {
      const comment = addComment(call, issue, parseRequest(bodySchema, call.body).body);
      return created(commentJson(call.world, call.repository, issue, comment));
    }),
    issueRoute('GET /issues/{number}/events', READ, ({ world, url }, issue) =>
      page(url, issue.events, ({ id, event, actor, label, createdAt }) => ({
        ...identifiers('IE', id),
        ...each('commit_id commit_url performed_via_github_app', null),
        url: url.href,
        event,
        actor: userJson(world, actor),
        label: label && { name: label, color: 'ededed' },
        created_at: createdAt,
      })),
    ),
    issueRoute('POST /issues/{number}/reactions', WRITE, react),
    issueRoute('GET /issues/{number}/labels', READ, labelsOf),
    issueRoute('POST /issues/{number}/labels', WRITE, (call, issue) => {
      for (const name of parseRequest(z.object({ labels: z.array(z.string()) }), call.body).labels)
        addLabel(call, issue, name);
      return labelsOf(call, issue);
    }),
    issueRoute('DELETE /issues/{number}/labels/{name}', WRITE, (call, issue) => {
      removeLabel(call, issue, call.param('name'));
      return labelsOf(call, issue);
    }),
  ];
}
