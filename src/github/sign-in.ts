import { createHash } from 'node:crypto';
import { Octokit } from '@octokit/rest';
import { z } from 'zod';
import { SILENT } from './client.ts';
import { webUrlOf } from './web-url.ts';

export interface SignInClient {
  apiUrl: string;
  clientId: string;
  clientSecret: string;
  /** Left out, GitHub takes the App's first callback address. */
  callbackUrl?: string;
}

export const personSchema = z.object({ id: z.number(), login: z.string() });
export type Person = z.infer<typeof personSchema>;

const REQUEST_MS = 30_000;
/** GitHub refuses a code with status 200. */
const grantSchema = z.union([z.object({ access_token: z.string() }), z.object({ error_description: z.string() })]);

/** `verifier` is PKCE's secret, which makes a stolen code worthless. */
export function authorizeUrl({ apiUrl, clientId, callbackUrl }: SignInClient, state: string, verifier: string): string {
  const query = new URLSearchParams({
    client_id: clientId,
    state,
    code_challenge: createHash('sha256').update(verifier).digest('base64url'),
    code_challenge_method: 'S256',
    ...(callbackUrl && { redirect_uri: callbackUrl }),
  });
  return `${webUrlOf(apiUrl)}/login/oauth/authorize?${query}`;
}

/** The person's token could act in their name, so it is used for this one question and not kept. */
export async function identify(client: SignInClient, code: string, verifier: string): Promise<Person> {
  const options = { baseUrl: client.apiUrl, log: SILENT, request: { signal: AbortSignal.timeout(REQUEST_MS) } };
  const { data } = await new Octokit(options).request(`POST ${webUrlOf(client.apiUrl)}/login/oauth/access_token`, {
    headers: { accept: 'application/json' },
    client_id: client.clientId,
    client_secret: client.clientSecret,
    redirect_uri: client.callbackUrl,
    code,
    code_verifier: verifier,
  });
  const grant = grantSchema.parse(data);
  if (!('access_token' in grant)) throw new Error(grant.error_description);
  return personSchema.parse(
    (await new Octokit({ ...options, auth: grant.access_token }).users.getAuthenticated()).data,
  );
}
