import { z } from 'zod';
import { covers, credentialOf, grants, issueToken } from '../auth.ts';
import { appJson, installationJson, type Json, profileJson, repositoryJson } from '../json/accounts.ts';
import { created, found, link, NO_CONTENT, ok, page, pageSize, parseRequest, Refusal, type Reply } from '../reply.ts';
import { appRoute, type Call, openRoute, type Route, repositoryNamed, tokenRoute } from '../router.ts';
import type { Courier, Delivery } from '../webhooks.ts';
import { type Installation, timestamp } from '../world.ts';

export const permissionsSchema = z.record(z.string(), z.enum(['read', 'write']));
const tokenRequestSchema = z.object({
  repositories: z.array(z.string()).optional(),
  repository_ids: z.array(z.int()).optional(),
  permissions: permissionsSchema.optional(),
});

function installationOf({ world, param }: Call): Installation {
  return found(world.installations.find(({ id }) => id === Number(param('id'))));
}

function createToken(call: Call): Reply {
  const { world } = call;
  const installation = installationOf(call);
  const {
    repositories = [],
    repository_ids = [],
    permissions = world.app.permissions,
  } = parseRequest(tokenRequestSchema, call.body);
  if (!Object.entries(permissions).every((pair) => grants(world.app.permissions, pair.join('=')))) {
    throw new Refusal(422, 'The permissions requested are not granted to this installation.');
  }
  const own = world.repositories.filter((repository) => repository.installation === installation);
  const chosen = [...repositories, ...repository_ids].map((wanted) => {
    const repository = own.find(({ id, name }) => id === wanted || name === wanted);
    if (repository) return repository.id;
    throw new Refusal(
      422,
      'There is at least one repository that does not exist or is not accessible to the parent installation.',
    );
  });
  const [token, { expiresAt }] = issueToken(world, {
    installationId: installation.id,
    permissions,
    repositoryIds: chosen.length > 0 ? chosen : null,
  });
  return created({ token, expires_at: timestamp(expiresAt), permissions, repository_selection: 'selected' });
}

function deliveryStatus(code: number | null): string {
  if (!code) return 'failed to connect to host';
  return code < 400 ? 'OK' : `Invalid HTTP Response: ${code}`;
}

function deliveryJson({ id, guid, event, payload, redelivery, deliveredAt, statusCode }: Delivery): Json {
  const idOf = (member: unknown): unknown => (member as Json | undefined)?.id ?? null;
  return {
    id,
    guid,
    event,
    action: payload.action ?? null,
    redelivery,
    delivered_at: deliveredAt,
    duration: 0,
    status: deliveryStatus(statusCode),
    status_code: statusCode,
    installation_id: idOf(payload.installation),
    repository_id: idOf(payload.repository),
  };
}

/** Newest first, by cursor. */
function listDeliveries(deliveries: Delivery[], url: URL): Reply {
  const cursor = Number(url.searchParams.get('cursor')) || Number.POSITIVE_INFINITY;
  const older = deliveries.filter(({ id, statusCode }) => id < cursor && statusCode !== null).reverse();
  const listed = older.slice(0, pageSize(url));
  const last = older.length > listed.length ? listed.at(-1) : undefined;
  return { ...ok(listed.map(deliveryJson)), headers: last && { link: link(url, 'next', 'cursor', last.id) } };
}

export function appRoutes(courier: Courier): Route[] {
  const deliveryOf = ({ param }: Call): Delivery => found(courier.deliveries[Number(param('id')) - 1]);
  return [
    appRoute('GET /app', ({ world }) => ok({ ...appJson(world), installations_count: world.installations.length })),
    appRoute('GET /app/installations', ({ world, url }) =>
      page(url, world.installations, (one) => installationJson(world, one)),
    ),
    appRoute('GET /app/installations/{id}', (call) => ok(installationJson(call.world, installationOf(call)))),
    appRoute('POST /app/installations/{id}/access_tokens', createToken),
    appRoute('GET /repos/{owner}/{repo}/installation', ({ world, param }) =>
      ok(installationJson(world, found(repositoryNamed(world, param('owner'), param('repo')).installation))),
    ),
    appRoute('GET /app/hook/config', ({ world }) => ok({ url: world.app.webhookUrl, content_type: 'json' })),
    appRoute('GET /app/hook/deliveries', ({ url }) => listDeliveries(courier.deliveries, url)),
    appRoute('GET /app/hook/deliveries/{id}', (call) =>
      ok({
        ...deliveryJson(deliveryOf(call)),
        request: { headers: {}, payload: deliveryOf(call).payload },
        response: { headers: {}, payload: '' },
      }),
    ),
    appRoute('POST /app/hook/deliveries/{id}/attempts', (call) => {
      void courier.redeliver(deliveryOf(call));
      return { status: 202, json: {} };
    }),
    tokenRoute('DELETE /installation/token', ({ world, headers }) => {
      world.tokens.delete(credentialOf(headers.authorization));
      return NO_CONTENT;
    }),
    tokenRoute('GET /installation/repositories', ({ world, url, token }) => {
      const covered = world.repositories.filter((repository) => covers(token, repository));
      return page(url, covered, (repository) => repositoryJson(world, repository), 'repositories');
    }),
    openRoute('GET /users/{login}', ({ world, param }) => ok(profileJson(world, param('login')))),
  ];
}
