import type { Redis } from 'ioredis';
import type { Logger } from 'pino';
import { type Cases, openCases } from './cases.ts';
import { connectRedis } from './connection.ts';
import { type OpenRuns, openRuns } from './open-runs.ts';
import { openQueues, type Queues } from './queues.ts';
import { openRepositories, type Repositories } from './repositories.ts';
import { openSpending, type Spending } from './spending.ts';

/** Everything that servers and workers share through Redis. */
export interface State {
  redis: Redis;
  queues: Queues;
  runs: OpenRuns;
  cases: Cases;
  repositories: Repositories;
  spending: Spending;
  close(): void;
}

export function openState(redisUrl: string, log: Logger): State {
  const redis = connectRedis(redisUrl, log);
  const repositories = openRepositories(redis);
  return {
    redis,
    repositories,
    queues: openQueues(redis),
    runs: openRuns(redis),
    cases: openCases(redis),
    spending: openSpending(redis),
    close: () => redis.disconnect(),
  };
}
