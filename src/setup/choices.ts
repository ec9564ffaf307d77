import ipaddr from 'ipaddr.js';
import { z } from 'zod';
import { WEBHOOK_PATH } from '../server/webhook-handler.ts';

/** Names that no public resolver answers: one word, or a suffix that is set aside for local use. */
const LOCAL_NAME = /^[^.]+$|\.(local|localdomain|internal|lan|home|corp|home\.arpa)$/;
const PRIVATE_RANGES = ['private', 'uniqueLocal', 'carrierGradeNat'];

export function isEnterpriseServer(apiUrl: string): boolean {
  return new URL(apiUrl).pathname.startsWith('/api/');
}

/** Why GitHub could not deliver a webhook there. It goes by the address alone, and contacts nobody. */
function whyUnreachable(address: string, sameNetwork: boolean): string | null {
  const { username, password, hostname } = new URL(address);
  if (username || password || /[?#]/.test(address)) return 'Give the public address without a password, a ? or a #.';
  const host = hostname.replace(/^\[|\]$|\.$/g, '');
  const range = ipaddr.isValid(host) ? ipaddr.process(host).range() : null;
  if (range === 'loopback' || /(^|\.)localhost$/.test(host))
    return 'GitHub cannot reach a loopback address; use a tunnel.';
  if (range ? PRIVATE_RANGES.includes(range) : LOCAL_NAME.test(host)) {
    return sameNetwork ? null : `GitHub cannot reach ${host}, which is on a private network; use a proxy or a tunnel.`;
  }
  return range && range !== 'unicast' ? `GitHub cannot reach ${host}, which is not the address of a server.` : null;
}

/** What the operator says of the App to be created. */
export const choicesSchema = z
  .object({
    name: z.string().trim().min(1, 'Give the App a name.').max(34, 'GitHub allows a name of at most 34 characters.'),
    organisation: z
      .string()
      .trim()
      .regex(/^[\w-]*$/, 'Give the organisation as its login, as in its address on GitHub.'),
    url: z
      .url({ protocol: /^https?$/, error: 'Give the public address with its https://.', abort: true })
      .transform((url) => url.replace(/\/+$/, '').replace(WEBHOOK_PATH, '')),
    /** An Enterprise Server can deliver to its own network. */
    sameNetwork: z.boolean().optional(),
  })
  .superRefine(({ url, sameNetwork = false }, context) => {
    const message = URL.canParse(url) && whyUnreachable(url, sameNetwork);
    if (message) context.addIssue({ code: 'custom', message });
  });
export type Choices = z.infer<typeof choicesSchema>;
