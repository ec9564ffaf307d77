import { readFileSync } from 'node:fs';
import { Octokit } from '@octokit/rest';
import { parse } from 'yaml';
import { z } from 'zod';
import { packageFile } from '../domain/package-file.ts';
import { SILENT } from '../github/app.ts';
import { webUrlOf } from '../github/web-url.ts';
import { WEBHOOK_PATH } from '../server/webhook-handler.ts';
import type { SavedCredentials } from './saved-credentials.ts';

const appFileSchema = z.looseObject({ name: z.string(), default_permissions: z.record(z.string(), z.string()) });
const conversionSchema = z.object({ id: z.int(), pem: z.string(), webhook_secret: z.string(), html_url: z.url() });

export const choicesSchema = z.object({
  name: z.string().trim().min(1, 'Give the App a name.').max(34, 'GitHub allows a name of at most 34 characters.'),
  organisation: z
    .string()
    .trim()
    .regex(/^[\w-]*$/, 'Give the organisation as its login, as in its address on GitHub.'),
  url: z
    .url({ protocol: /^https?$/, error: 'Give the public address with its https://.', abort: true })
    .refine(
      (url) => !/^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(url).hostname),
      'GitHub cannot reach a loopback address; use a tunnel.',
    )
    .transform((url) => url.replace(/\/+$/, '').replace(WEBHOOK_PATH, '')),
});
export type Choices = z.infer<typeof choicesSchema>;
export type Manifest = z.infer<typeof appFileSchema>;

export function manifestOf({ name, url }: Choices, redirectUrl: string): Manifest {
  const appFile = appFileSchema.parse(parse(readFileSync(packageFile('app.yml'), 'utf8')));
  return { ...appFile, name, url, hook_attributes: { url: url + WEBHOOK_PATH }, redirect_url: redirectUrl };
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
  const { id, pem, webhook_secret, html_url } = conversionSchema.parse(data);
  return {
    credentials: { appId: id, privateKey: pem, webhookSecret: webhook_secret },
    installUrl: `${html_url}/installations/new`,
  };
}
