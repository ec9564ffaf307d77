import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { appJson, userJson } from '../json/accounts.ts';
import { created, found, parseRequest, type Reply } from '../reply.ts';
import { type Call, openRoute, type Route } from '../router.ts';
import { permissionsSchema } from './apps.ts';
import type { OAuth } from './oauth.ts';

const HOUR_MS = 3_600_000;
const manifestSchema = z.object({
  name: z.string().max(34).optional(),
  url: z.url(),
  redirect_url: z.url(),
  callback_urls: z.array(z.url()).max(10).default([]),
  hook_attributes: z.object({
    url: z.url().refine((url) => !/^(localhost|127\.|\[::1\])/.test(new URL(url).hostname), {
      message: "Hook url is not supported because it isn't reachable over the public Internet",
    }),
  }),
  default_permissions: permissionsSchema,
  default_events: z.array(z.string()),
});

/**
 * GitHub's manifest flow, as if the person confirmed at once. The stand-in has one App, which takes the manifest's
 * permissions and events. Its webhook address is not taken, as the stand-in only ever calls loopback.
 */
export function manifestRoutes(oauth: OAuth): Route[] {
  const pending = new Map<string, { manifest: z.infer<typeof manifestSchema>; owner: string; expiresAt: number }>();

  function register({ world, url, body, param }: Call): Reply {
    const form = parseRequest(z.object({ manifest: z.string() }), body);
    const manifest = parseRequest(manifestSchema, JSON.parse(form.manifest));
    const code = randomUUID();
    pending.set(code, { manifest, owner: param('organisation') || 'operator', expiresAt: world.now() + HOUR_MS });
    const target = new URL(manifest.redirect_url);
    target.search = String(new URLSearchParams({ code, state: url.searchParams.get('state') ?? '' }));
    return { status: 302, headers: { location: target.href } };
  }

  function convert({ world, param }: Call): Reply {
    const entry = pending.get(param('code'));
    const { manifest, owner } = found(entry && entry.expiresAt > world.now() ? entry : null);
    pending.delete(param('code'));
    Object.assign(world.app, { permissions: manifest.default_permissions, events: manifest.default_events });
    oauth.callbackUrls = manifest.callback_urls;
    const { privateKey, webhookSecret } = world.app;
    return created({
      ...appJson(world),
      owner: userJson(world, owner),
      client_id: oauth.clientId,
      client_secret: oauth.clientSecret,
      pem: privateKey,
      webhook_secret: webhookSecret,
    });
  }

  return [
    openRoute('POST /settings/apps/new', register),
    openRoute('POST /organizations/{organisation}/settings/apps/new', register),
    openRoute('POST /app-manifests/{code}/conversions', convert),
  ];
}
