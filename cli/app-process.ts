import type { Logger } from 'pino';
import { UsageError } from '../src/domain/errors.ts';
import type { AppCredentials } from '../src/github/app.ts';
import { withinMs } from '../src/queue/connection.ts';
import { startPrivateRedis } from '../src/queue/private-redis.ts';
import { watchWrites } from '../src/queue/redis-faults.ts';
import { openState, type State } from '../src/queue/state.ts';
import { createLog } from '../src/server/log.ts';
import { createMetrics, type Metrics } from '../src/server/metrics.ts';
import { readApiUrl, readLogLevel, readRedisUrl } from './settings/app.ts';
import type { GivenCredentials } from './settings/credentials.ts';
import { dataFolder } from './settings/read.ts';

/** What `serve` and `worker` have in common. */
export interface AppProcess {
  credentials: AppCredentials;
  state: State;
  metrics: Metrics;
  log: Logger;
  /** Runs `stop` on the way out, the last to be added first. */
  onStop(stop: () => unknown): void;
}

const CONNECT_MS = 10_000;

/** A second signal finds no listener, and so ends the process at once. */
function stopSignal(): Promise<string> {
  return new Promise((resolve) => {
    function heard(signal: string): void {
      process.off('SIGTERM', heard).off('SIGINT', heard);
      resolve(signal);
    }
    process.on('SIGTERM', heard).on('SIGINT', heard);
  });
}

export async function requireRedis({ redis }: State): Promise<void> {
  await withinMs(CONNECT_MS, redis.ping()).catch(() => {
    const { path, host, port } = redis.options;
    throw new UsageError(
      `Redis does not answer at ${path ?? `${host}:${port}`}, or refuses the password.`,
      'Start it and check REDIS_URL, or unset REDIS_URL to use a private server.',
    );
  });
}

/** Connects to Redis, calls `start`, and takes everything down in order on SIGTERM, SIGINT or a failed start. */
export async function runAppProcess(given: GivenCredentials, start: (app: AppProcess) => Promise<void>): Promise<void> {
  const credentials = { appId: given.appId, privateKey: given.privateKey, apiUrl: readApiUrl() };
  const log = createLog(readLogLevel());
  const stops: (() => unknown)[] = [];
  const stopping = stopSignal();
  try {
    const sharedUrl = readRedisUrl();
    const redis = sharedUrl
      ? { url: sharedUrl, stop: () => undefined }
      : await startPrivateRedis(dataFolder(), (fault) => log.error(fault));
    stops.push(() => redis.stop());
    const state = openState(redis.url, log);
    stops.push(state.close);
    await requireRedis(state);
    stops.push(watchWrites(state.redis, log));
    await start({ credentials, state, metrics: createMetrics(state.queues), log, onStop: (stop) => stops.push(stop) });
    log.info({ signal: await stopping }, 'Stopping');
  } finally {
    for (const stop of stops.reverse()) await stop();
    // A job that would not be interrupted must not keep the process alive; another worker takes it over.
    setTimeout(() => process.exit(), 1000).unref();
  }
}
