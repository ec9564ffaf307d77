import type { GitHubApp } from './app.ts';
import { optional } from './errors.ts';

/** GitHub keeps a delivery for three days. */
const WINDOW_MS = 3 * 86_400_000;
const MAX_TRIES = 5;

interface Attempt {
  id: number | bigint;
  guid: string;
  status: string;
}

async function listAttempts({ octokit }: GitHubApp, since: number): Promise<Attempt[]> {
  const attempts: Attempt[] = [];
  for await (const { data } of octokit.paginate.iterator(octokit.apps.listWebhookDeliveries, { per_page: 100 })) {
    const recent = data.filter((attempt) => Date.parse(attempt.delivered_at) >= since);
    attempts.push(...recent.map(({ id, guid, status }) => ({ id, guid, status })));
    if (recent.length < data.length) break;
  }
  return attempts;
}

/** GitHub never retries by itself. Asks again for each delivery since `since` that we never took, and counts them. */
export async function redeliverMissed(app: GitHubApp, since: number): Promise<number> {
  const attempts = (await optional(listAttempts(app, Math.max(since, Date.now() - WINDOW_MS)))) ?? [];
  const byDelivery = new Map<string, Attempt[]>();
  for (const attempt of attempts.toReversed()) {
    byDelivery.set(attempt.guid, [...(byDelivery.get(attempt.guid) ?? []), attempt]);
  }
  let asked = 0;
  for (const tries of byDelivery.values()) {
    const [first] = tries;
    if (!first || tries.length >= MAX_TRIES || tries.some(({ status }) => status === 'OK')) continue;
    // The id may be a bigint, which fits in a path but not in Octokit's parameter types.
    if (await optional(app.octokit.request(`POST /app/hook/deliveries/${first.id}/attempts`))) asked++;
  }
  return asked;
}
