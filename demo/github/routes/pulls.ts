import { z } from 'zod';
import { checkAccess } from '../auth.ts';
import type { Json } from '../json/accounts.ts';
import { commitJson, filesJson } from '../json/commits.ts';
import { pullJson, reviewCommentJson, reviewJson } from '../json/issues.ts';
import { openPullRequest, pullNumbered, replyInThread, submitReview } from '../pulls.ts';
import { created, found, ok, page, parseRequest, Refusal, type Reply } from '../reply.ts';
import { type RepositoryCall, type Route, repositoryRoute, type TokenCall, tokenRoute } from '../router.ts';
import { isPullRequest, type PullRequest, type Review } from '../world.ts';
import { applyEdit, listed, react } from './issues.ts';
import { bodySchema, commitNamed } from './repositories.ts';

const READ = 'pull_requests=read';
const WRITE = 'pull_requests=write';
const REVIEW_STATES = { APPROVE: 'approved', REQUEST_CHANGES: 'changes_requested', COMMENT: 'commented' } as const;
const newPullSchema = z.object({
  title: z.string().min(1),
  body: z.string().optional(),
  head: z.string(),
  base: z.string(),
  draft: z.boolean().optional(),
});
const reviewSchema = z.object({
  event: z.enum(['APPROVE', 'REQUEST_CHANGES', 'COMMENT']),
  body: z.string().optional(),
  comments: z.array(z.object({ path: z.string(), line: z.int(), body: z.string() })).default([]),
});

function pullRoute(spec: string, needed: string, handle: (call: RepositoryCall, pull: PullRequest) => Reply): Route {
  return repositoryRoute(spec, needed, (call) => handle(call, pullNumbered(call.repository, call.param('number'))));
}

/** Lists leave out what only a single pull request has, such as `merged`. */
function listPulls({ world, repository, url }: RepositoryCall, pulls: PullRequest[]): Reply {
  const omitted = ['merged', 'mergeable', 'mergeable_state', 'commits', 'additions', 'deletions', 'changed_files'];
  return page(url, pulls, (pull) =>
    Object.fromEntries(Object.entries(pullJson(world, repository, pull)).filter(([name]) => !omitted.includes(name))),
  );
}

function searchPulls(call: RepositoryCall): Reply {
  const head = call.url.searchParams.get('head');
  const base = call.url.searchParams.get('base');
  // GitHub ignores a `head` that lacks its owner.
  const pulls = listed(call.repository.issues.filter(isPullRequest), call.url)
    .filter((pull) => !head?.includes(':') || head === `${pull.head.repository.owner}:${pull.head.ref}`)
    .filter((pull) => base === null || base === pull.base.ref);
  return listPulls(call, pulls);
}

function restReviewJson({ world, repository }: RepositoryCall, pull: PullRequest, review: Review): Json {
  return { ...reviewJson(world, repository, pull, review), body: review.body, state: review.state.toUpperCase() };
}

function rangeOf({ base, head }: PullRequest): string {
  return `${base.sha}...${head.sha}`;
}

function createReview(call: RepositoryCall, pull: PullRequest): Reply {
  const { event, body, comments } = parseRequest(reviewSchema, call.body);
  for (const { path, line } of comments) {
    const hunks = call.repository.git.run(['diff', rangeOf(pull), '--', path]).matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))?/gm);
    if ([...hunks].some(([, start, length = 1]) => line >= Number(start) && line < Number(start) + Number(length)))
      continue;
    throw new Refusal(422, 'Unprocessable Entity', { errors: ['Line could not be resolved'] });
  }
  return ok(restReviewJson(call, pull, submitReview(call, pull, { state: REVIEW_STATES[event], body, comments })));
}

/** The one GraphQL call that is served. */
function convertToDraft({ world, token, body }: TokenCall): Reply {
  const query = z.string().includes('convertPullRequestToDraft');
  const { variables } = parseRequest(z.object({ query, variables: z.object({ id: z.string() }) }), body);
  const isWanted = ({ id }: { id: number }): boolean => `PR_${id}` === variables.id;
  const repository = found(world.repositories.find(({ issues }) => issues.some(isWanted)));
  checkAccess(token, repository, WRITE);
  if (!repository.allowsDrafts)
    return ok({ data: null, errors: [{ message: 'Draft pull requests are not supported' }] });
  found(repository.issues.filter(isPullRequest).find(isWanted)).draft = true;
  return ok({ data: { convertPullRequestToDraft: { clientMutationId: null } } });
}

export function pullRoutes(): Route[] {
  return [
    tokenRoute('POST /graphql', convertToDraft),
    repositoryRoute('GET /pulls', READ, searchPulls),
    repositoryRoute('POST /pulls', WRITE, (call) =>
      created(pullJson(call.world, call.repository, openPullRequest(call, parseRequest(newPullSchema, call.body)))),
    ),
    repositoryRoute('GET /commits/{ref}/pulls', READ, (call) => {
      const { git, issues } = call.repository;
      const sha = commitNamed(call.repository, call.param('ref'));
      const holds = ({ head, base }: PullRequest): boolean =>
        git.isAncestor(sha, head.sha) && !git.isAncestor(sha, base.sha);
      return listPulls(call, issues.filter(isPullRequest).filter(holds));
    }),
    repositoryRoute('POST /pulls/comments/{id}/reactions', WRITE, (call) => {
      const comments = call.repository.issues.filter(isPullRequest).flatMap((pull) => pull.reviewComments);
      return react(call, found(comments.find(({ id }) => id === Number(call.param('id')))));
    }),
    pullRoute('GET /pulls/{number}', READ, ({ world, repository, headers }, pull) => {
      if (headers.accept?.includes('.diff')) return { status: 200, raw: repository.git.bytes(['diff', rangeOf(pull)]) };
      return ok(pullJson(world, repository, pull));
    }),
    pullRoute('PATCH /pulls/{number}', WRITE, (call, pull) => {
      applyEdit(call, pull);
      return ok(pullJson(call.world, call.repository, pull));
    }),
    pullRoute('GET /pulls/{number}/files', READ, ({ world, repository, url }, pull) =>
      page(url, filesJson(world, repository, rangeOf(pull)), (file) => file),
    ),
    pullRoute('GET /pulls/{number}/commits', READ, ({ world, repository, url }, { base, head }) =>
      page(url, repository.git.log('--reverse', `${base.sha}..${head.sha}`), (commit) =>
        commitJson(world, repository, commit),
      ),
    ),
    pullRoute('GET /pulls/{number}/reviews', READ, (call, pull) =>
      page(call.url, pull.reviews, (review) => restReviewJson(call, pull, review)),
    ),
    pullRoute('POST /pulls/{number}/reviews', WRITE, createReview),
    pullRoute('GET /pulls/{number}/reviews/{id}/comments', READ, ({ world, repository, url, param }, pull) => {
      const comments = pull.reviewComments.filter(({ reviewId }) => reviewId === Number(param('id')));
      return page(url, comments, (comment) => reviewCommentJson(world, repository, pull, comment));
    }),
    pullRoute('GET /pulls/{number}/comments', READ, ({ world, repository, url }, pull) =>
      page(url, pull.reviewComments, (comment) => reviewCommentJson(world, repository, pull, comment)),
    ),
    pullRoute('POST /pulls/{number}/comments/{id}/replies', WRITE, (call, pull) => {
      const reply = replyInThread(call, pull, Number(call.param('id')), parseRequest(bodySchema, call.body).body);
      return created(reviewCommentJson(call.world, call.repository, pull, reply));
    }),
  ];
}
