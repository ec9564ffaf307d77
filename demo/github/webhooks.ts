import { randomUUID } from 'node:crypto';
import { Webhooks } from '@octokit/webhooks';
import { type App, timestamp } from './world.ts';

export interface Delivery {
  id: number;
  /** The same for every attempt at one event. */
  guid: string;
  event: string;
  payload: Record<string, unknown>;
  redelivery: boolean;
  deliveredAt: string;
  /** Null until it is answered, and 0 if the App could not be reached. */
  statusCode: number | null;
}

export interface Courier {
  /** Every attempt, oldest first. */
  deliveries: Delivery[];
  send(event: string, payload: Record<string, unknown>): void;
  /** Sends an event again under its first GUID. */
  redeliver(delivery: Delivery): Promise<Delivery>;
  /** Resolves once the App has answered, or failed to answer, all that was sent. */
  settled(): Promise<void>;
}

const ANSWER_LIMIT_MS = 10_000;

function subscribes(app: App, event: string): boolean {
  if (event.startsWith('installation') || app.events.includes(event)) return true;
  return event === 'check_run' && app.permissions.checks === 'write';
}

async function post(app: App, { event, guid, payload }: Delivery): Promise<number> {
  if (!app.webhookUrl) return 0;
  const body = JSON.stringify(payload);
  const headers = {
    'content-type': 'application/json',
    'user-agent': 'GitHub-Hookshot/stand-in',
    'x-github-event': event,
    'x-github-delivery': guid,
    'x-hub-signature-256': await new Webhooks({ secret: app.webhookSecret }).sign(body),
  };
  try {
    const response = await fetch(app.webhookUrl, {
      method: 'POST',
      headers,
      body,
      signal: AbortSignal.timeout(ANSWER_LIMIT_MS),
    });
    await response.arrayBuffer();
    return response.status;
  } catch {
    return 0;
  }
}

/** Sends signed webhooks, in order. Like GitHub, it never retries by itself. */
export function createCourier(app: App, now: () => number): Courier {
  const deliveries: Delivery[] = [];
  let last: Promise<unknown> = Promise.resolve();

  function attempt(message: Pick<Delivery, 'guid' | 'event' | 'payload' | 'redelivery'>): Promise<Delivery> {
    const delivery: Delivery = {
      ...message,
      id: deliveries.length + 1,
      deliveredAt: timestamp(now()),
      statusCode: null,
    };
    deliveries.push(delivery);
    const answered = last.then(async () => Object.assign(delivery, { statusCode: await post(app, delivery) }));
    last = answered;
    return answered;
  }

  return {
    deliveries,
    send(event, payload): void {
      if (subscribes(app, event)) void attempt({ guid: randomUUID(), event, payload, redelivery: false });
    },
    redeliver: (delivery) => attempt({ ...delivery, redelivery: true }),
    async settled(): Promise<void> {
      await last;
    },
  };
}
