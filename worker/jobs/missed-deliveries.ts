import { z } from 'zod';
import { JOB_VERSION, parseStored } from '../../src/domain/job.ts';
import {
  type DeliveryAttempt,
  listDeliveryAttempts,
  REDELIVERY_WINDOW_MS,
  redeliver,
} from '../../src/github/deliveries.ts';
import { optional } from '../../src/github/errors.ts';
import { keyOf } from '../../src/queue/connection.ts';
import { isServerUp } from '../../src/queue/heartbeat.ts';
import type { WorkerContext } from './context.ts';

const MINUTE_MS = 60_000;
/** A delivery may be listed some time after it failed, so each scan reaches back into the last. */
const SCAN_OVERLAP_MS = 60 * MINUTE_MS;
const FIRST_PAUSE_MS = 4 * MINUTE_MS;
const LONGEST_PAUSE_MS = 120 * MINUTE_MS;
/** At GitHub's pace of one a second, these are sent before the next scan. */
const MOST_PER_SCAN = 200;
const MISSED = keyOf('missed-deliveries');
const SCANNED = keyOf('deliveries-scanned-at');

const missedSchema = z.object({
  version: z.literal(JOB_VERSION),
  id: z.string(),
  at: z.number(),
  tries: z.number(),
  dueAt: z.number(),
});

type Context = Pick<WorkerContext, 'app' | 'state' | 'log'>;

async function attemptsSince({ app }: Context, since: number): Promise<DeliveryAttempt[]> {
  const attempts: DeliveryAttempt[] = [];
  for await (const attempt of listDeliveryAttempts(app)) {
    if (attempt.at < since) break;
    attempts.push(attempt);
  }
  return attempts;
}

/** Brings the list of deliveries that we have never taken up to date. */
async function scan(context: Context, now: number): Promise<void> {
  const { redis } = context.state;
  const since = Math.max(Number(await redis.get(SCANNED)) - SCAN_OVERLAP_MS, now - REDELIVERY_WINDOW_MS);
  const attempts = await optional(attemptsSince(context, since));
  if (!attempts) return;
  const taken = new Set(attempts.filter(({ status }) => status === 'OK').map(({ guid }) => guid));
  for (const { id, guid, at, redelivery } of attempts) {
    if (redelivery || taken.has(guid)) continue;
    await redis.hsetnx(MISSED, guid, JSON.stringify({ version: JOB_VERSION, id, at, tries: 0, dueAt: 0 }));
  }
  for (const guid of await redis.hkeys(MISSED)) if (taken.has(guid)) await redis.hdel(MISSED, guid);
  await redis.set(SCANNED, now);
}

/** GitHub never retries by itself. This asks for each missed delivery, ever more rarely, as long as GitHub has it. */
export async function recoverDeliveries(context: Context, now = Date.now()): Promise<void> {
  const { app, state, log } = context;
  const { redis } = state;
  // One worker scans for all, and only while a server is there to take what is sent again.
  if (!(await isServerUp(redis)) || !(await redis.set(keyOf('scanning-deliveries'), 1, 'PX', MINUTE_MS, 'NX'))) return;
  await scan(context, now);
  const due = Object.entries(await redis.hgetall(MISSED))
    .map(([guid, stored]) => ({ guid, missed: parseStored(missedSchema, JSON.parse(stored)) }))
    .filter(({ missed }) => missed.dueAt <= now)
    .sort((a, b) => a.missed.dueAt - b.missed.dueAt || a.missed.at - b.missed.at);
  let count = 0;
  for (const { guid, missed } of due.slice(0, MOST_PER_SCAN)) {
    if (now - missed.at > REDELIVERY_WINDOW_MS) {
      await redis.hdel(MISSED, guid);
      log.error({ delivery: guid }, 'A delivery has failed for three days, and is lost. Run agent-fix doctor.');
      continue;
    }
    const dueAt = now + Math.min(FIRST_PAUSE_MS * 2 ** missed.tries, LONGEST_PAUSE_MS);
    await redis.hset(MISSED, guid, JSON.stringify({ ...missed, tries: missed.tries + 1, dueAt }));
    if (await redeliver(app, missed.id)) count++;
  }
  if (count > 0) log.info({ count }, 'Asked GitHub to send missed deliveries again');
}
