import type { Command } from 'commander';
import { findPrivateRedis, startPrivateRedis } from '../../src/queue/private-redis.ts';
import { countAllJobs, type QueueCounts } from '../../src/queue/queues.ts';
import { openState } from '../../src/queue/state.ts';
import { createLog } from '../../src/server/log.ts';
import { requireRedis } from '../app-process.ts';
import { finish, type OutputOptions } from '../output.ts';
import { readRedisUrl } from '../settings/app.ts';
import { dataFolder } from '../settings/read.ts';

async function countAt(url: string): Promise<QueueCounts> {
  const state = openState(url, createLog('silent'));
  try {
    await requireRedis(state);
    return await countAllJobs(state.queues);
  } finally {
    state.close();
  }
}

/** Attaches to the private Redis. While the App is down, its jobs are on disk, and a server is started to count them. */
async function countPrivate(): Promise<QueueCounts> {
  const running = await findPrivateRedis(dataFolder());
  if (running) return countAt(running);
  const redis = await startPrivateRedis(dataFolder());
  return countAt(redis.url).finally(() => redis.stop());
}

async function status(options: OutputOptions): Promise<void> {
  const url = readRedisUrl();
  const queue = await (url ? countAt(url) : countPrivate());
  const text = Object.entries(queue).map(([state, count]) => `${state.padEnd(8)} ${count}`);
  finish(options, { json: { queue }, text: text.join('\n'), ok: true });
}

export function define(command: Command): void {
  command.option('--json', 'print one JSON document').action(status);
}
