import type { GitHubApp } from './app.ts';
import { optional } from './errors.ts';

/** GitHub sends a delivery again for this long. */
export const REDELIVERY_WINDOW_MS = 3 * 86_400_000;

export interface DeliveryAttempt {
  /** In digits, as it may not fit a number. */
  id: string;
  /** The same for all attempts at one event. */
  guid: string;
  event: string;
  redelivery: boolean;
  at: number;
  /** `OK`, or GitHub's words for what went wrong. */
  status: string;
  statusCode: number;
}

/** Newest first. */
export async function* listDeliveryAttempts({ octokit }: GitHubApp): AsyncGenerator<DeliveryAttempt> {
  for await (const { data } of octokit.paginate.iterator(octokit.apps.listWebhookDeliveries, { per_page: 100 })) {
    for (const { id, guid, event, redelivery, delivered_at: at, status, status_code: statusCode } of data) {
      yield { id: String(id), guid, event, redelivery, at: Date.parse(at), status, statusCode };
    }
  }
}

export async function redeliver({ octokit }: GitHubApp, id: string): Promise<boolean> {
  // Octokit's parameter types take only a number.
  return (await optional(octokit.request(`POST /app/hook/deliveries/${id}/attempts`))) !== null;
}
