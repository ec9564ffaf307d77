import { z } from 'zod';
import { addCheckRun, announceCheckRun } from '../ci.ts';
import { each, repositoryJson } from '../json/accounts.ts';
import { checkRunJson, statusJson } from '../json/ci.ts';
import { created, found, ok, page, parseRequest, Refusal, type Reply } from '../reply.ts';
import { type RepositoryCall, type Route, repositoryRoute } from '../router.ts';
import type { CheckRun, Status } from '../world.ts';
import { commitNamed } from './repositories.ts';

const outputText = z.string().refine((text) => Buffer.byteLength(text) <= 65_535, 'Only 65535 characters are allowed');
const changeSchema = z
  .object({
    name: z.string().min(1),
    status: z.enum(['queued', 'in_progress', 'completed']),
    conclusion: z.enum(['action_required', 'cancelled', 'failure', 'neutral', 'success', 'skipped', 'timed_out']),
    external_id: z.string(),
    details_url: z.url(),
    output: z.object({
      title: z.string(),
      summary: outputText,
      text: outputText.optional(),
      annotations: z
        .array(z.looseObject({ path: z.string(), message: z.string() }))
        .max(50)
        .optional(),
    }),
    actions: z
      .array(z.object({ label: z.string().max(20), description: z.string().max(40), identifier: z.string().max(20) }))
      .max(3),
  })
  .partial();

/** What a request makes of a check run. Annotations are added to those that it has. */
function changed(body: unknown, check: Partial<CheckRun>): Partial<CheckRun> {
  const { external_id, details_url, output, ...rest } = parseRequest(changeSchema, body);
  if (rest.status === 'completed' && !rest.conclusion && !check.conclusion) {
    throw new Refusal(422, 'Invalid request.\n\n"conclusion" wasn\'t supplied.');
  }
  const { annotations = [], ...texts } = output ?? {};
  return {
    ...rest,
    ...(rest.status && rest.status !== 'completed' && { conclusion: null }),
    ...(rest.conclusion && { status: 'completed', conclusion: rest.conclusion }),
    ...(external_id && { externalId: external_id }),
    ...(details_url && { detailsUrl: details_url }),
    output: { ...check.output, ...texts },
    annotations: [...(check.annotations ?? []), ...annotations],
  };
}

function checkRunOf({ repository, param }: RepositoryCall): CheckRun {
  return found(repository.checkRuns.find(({ id }) => id === Number(param('id'))));
}

function createCheckRun(call: RepositoryCall): Reply {
  const { world, repository, body } = call;
  const { name, head_sha } = parseRequest(z.object({ name: z.string(), head_sha: z.string() }), body);
  const check = addCheckRun(call, {
    ...changed(body, {}),
    name,
    sha: commitNamed(repository, head_sha),
    app: world.app.slug,
  });
  return created(checkRunJson(world, repository, check));
}

function updateCheckRun(call: RepositoryCall): Reply {
  const check = checkRunOf(call);
  if (check.app !== call.world.app.slug) throw new Refusal(403, 'Invalid app_id: the check run belongs to another App');
  const change = changed(call.body, check);
  Object.assign(check, change);
  if (change.status === 'completed') announceCheckRun(call, check, 'completed');
  return ok(checkRunJson(call.world, call.repository, check));
}

function newestOfEach<Item>(items: Item[], keyOf: (item: Item) => string): Item[] {
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}

function listCheckRuns({ world, repository, url, param }: RepositoryCall): Reply {
  const sha = commitNamed(repository, param('ref'));
  const query = url.searchParams;
  const all = repository.checkRuns
    .filter((check) => check.sha === sha && check.name === (query.get('check_name') ?? check.name))
    .filter((check) => check.status === (query.get('status') ?? check.status))
    .filter(
      (check) =>
        !query.has('app_id') || (check.app === world.app.slug) === (query.get('app_id') === String(world.app.id)),
    );
  const checks = query.get('filter') === 'all' ? all : newestOfEach(all, (check) => `${check.app} ${check.name}`);
  return page(url, checks.reverse(), (check) => checkRunJson(world, repository, check), 'check_runs');
}

function statusesOf({ repository, param }: RepositoryCall): Status[] {
  const sha = commitNamed(repository, param('ref'));
  return repository.statuses.filter((status) => status.sha === sha);
}

function combinedState(statuses: Status[]): string {
  if (statuses.some(({ state }) => state === 'failure' || state === 'error')) return 'failure';
  return statuses.length > 0 && statuses.every(({ state }) => state === 'success') ? 'success' : 'pending';
}

export function checkRoutes(): Route[] {
  return [
    repositoryRoute('POST /check-runs', 'checks=write', createCheckRun),
    repositoryRoute('PATCH /check-runs/{id}', 'checks=write', updateCheckRun),
    repositoryRoute('GET /check-runs/{id}', 'checks=read', (call) =>
      ok(checkRunJson(call.world, call.repository, checkRunOf(call))),
    ),
    repositoryRoute('GET /check-runs/{id}/annotations', 'checks=read', (call) =>
      page(call.url, checkRunOf(call).annotations, (annotation) => ({
        ...each('start_column end_column title raw_details', null),
        blob_href: call.url.href,
        ...annotation,
      })),
    ),
    repositoryRoute('GET /commits/{ref}/check-runs', 'checks=read', listCheckRuns),
    repositoryRoute('GET /commits/{ref}/statuses', 'statuses=read', (call) =>
      page(call.url, statusesOf(call).reverse(), (status) => ({
        ...statusJson(call.world, call.repository, status),
        creator: null,
      })),
    ),
    repositoryRoute('GET /commits/{ref}/status', 'statuses=read', (call) => {
      const statuses = newestOfEach(statusesOf(call), (status) => status.context);
      const { world, repository, url } = call;
      return ok({
        ...each('url commit_url', url.href),
        sha: commitNamed(repository, call.param('ref')),
        repository: repositoryJson(world, repository),
        state: combinedState(statuses),
        total_count: statuses.length,
        statuses: statuses.map((status) => statusJson(world, repository, status)),
      });
    }),
  ];
}
