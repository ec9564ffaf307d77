import { readFileSync } from 'node:fs';
import { Octokit } from '@octokit/rest';
import { parse } from 'yaml';
import { z } from 'zod';
import { packageFile } from '../domain/package-file.ts';
import { SILENT } from '../github/app.ts';
import { webUrlOf } from '../github/web-url.ts';
import { SIGN_IN_PATH } from '../pages/sign-in.ts';
import { WEBHOOK_PATH } from '../server/webhook-handler.ts';
import type { Choices } from './choices.ts';
import type { SavedCredentials } from './saved-credentials.ts';

const appFileSchema = z.looseObject({ name: z.string(), default_permissions: z.record(z.string(), z.string()) });
const conversionSchema = z.object({
  id: z.int(),
  pem: z.string(),
  webhook_secret: z.string(),
  html_url: z.url(),
  // GitHub answers only once, so the key must not be thrown away for the lack of these.
  client_id: z.string().optional(),
  client_secret: z.string().optional(),
});

export type Manifest = z.infer<typeof appFileSchema>;

export function manifestOf({ name, url }: Choices, redirectUrl: string): Manifest {
  const appFile = appFileSchema.parse(parse(readFileSync(packageFile('app.yml'), 'utf8')));
  return {
    ...appFile,
    name,
    url,
    hook_attributes: { url: url + WEBHOOK_PATH },
    callback_urls: [url + SIGN_IN_PATH],
    redirect_url: redirectUrl,
  };
}

export function registrationUrl(apiUrl: string, organisation: string, state: string): string {
  return `${webUrlOf(apiUrl)}${organisation && `/organizations/${organisation}`}/settings/apps/new?state=${state}`;
}

/** GitHub gives the credentials once, for a code that lasts an hour. */
export async function convertCode(
  apiUrl: string,
  code: string,
): Promise<{ credentials: SavedCredentials; installUrl: string }> {
  // Octokit would log a failed request's address, and with it a code that is still good for the App's key.
  const { data } = await new Octokit({ baseUrl: apiUrl, log: SILENT }).apps.createFromManifest({ code });
  const { id, pem, webhook_secret, html_url, client_id, client_secret } = conversionSchema.parse(data);
  return {
    credentials: {
      appId: id,
      privateKey: pem,
      webhookSecret: webhook_secret,
      clientId: client_id,
      clientSecret: client_secret,
    },
    installUrl: `${html_url}/installations/new`,
  };
}
