import type { IncomingMessage } from 'node:http';
import type { Logger } from 'pino';
import { Probot } from 'probot';
import type { AppCredentials } from '../github/app.ts';
import { withinMs } from '../queue/connection.ts';
import { trackedPulls } from '../queue/open-pulls.ts';
import { enqueueDelivery } from '../queue/queues.ts';
import type { State } from '../queue/state.ts';
import { webhookApp } from '../webhooks/app.ts';
import { type Delivery, onlyCancels } from '../webhooks/trigger.ts';
import type { Metrics } from './metrics.ts';
import { answer, pathOf, type RequestHandler } from './server.ts';

export const WEBHOOK_PATH = '/api/github/webhooks';
/** GitHub sends nothing larger. */
export const MAX_BODY_BYTES = 25 * 2 ** 20;
/** At 9 s Probot answers 202 by itself, after which a failure would look delivered. */
const STORE_MS = 5000;

export interface WebhookOptions {
  credentials: AppCredentials;
  secret: string;
  state: State;
  metrics: Metrics;
  log: Logger;
}

/** Null when the body is too large; the rest of it is then read and dropped, so that the sender gets its answer. */
async function readBody(request: IncomingMessage): Promise<string | null> {
  let chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request) {
    bytes += chunk.length;
    if (bytes > MAX_BODY_BYTES) chunks = [];
    else chunks.push(chunk);
  }
  return bytes > MAX_BODY_BYTES ? null : Buffer.concat(chunks).toString('utf8');
}

export async function webhookHandler(options: WebhookOptions): Promise<RequestHandler> {
  const { credentials, secret, state, metrics, log } = options;

  async function store(delivery: Delivery): Promise<void> {
    const idle = onlyCancels(delivery.trigger) && (await state.runs.count(delivery.installationId)) === 0;
    if (idle && (await trackedPulls(state.redis, delivery.repositoryId)).length === 0) return;
    await enqueueDelivery(state.queues, delivery);
  }

  const { appId, privateKey, apiUrl } = credentials;
  const probot = new Probot({ appId, privateKey, baseUrl: apiUrl, secret, log });
  await probot.load(webhookApp((delivery) => withinMs(STORE_MS, store(delivery)), log));
  const receive = await probot.getNodeMiddleware({ path: WEBHOOK_PATH });

  return async (request, response) => {
    if (request.method !== 'POST' || pathOf(request) !== WEBHOOK_PATH) return false;
    const body = await readBody(request);
    if (body === null) answer(response, 413, `A webhook may hold at most ${MAX_BODY_BYTES} bytes`);
    else await receive(Object.assign(request, { body }), response);
    metrics.deliveries.inc({ status: response.statusCode });
    return true;
  };
}
