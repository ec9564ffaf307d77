import type { Redis } from 'ioredis';
import type { RepairJob } from '../domain/job.ts';
import { runStartTime } from '../runs/run-id.ts';
import { DAY_SECONDS, keyOf } from './connection.ts';

/** Dollars in one UTC day. */
export interface DailyCaps {
  repository: number;
  installation: number;
}

type Spender = Pick<RepairJob, 'runId' | 'installationId' | 'repositoryId'>;

/** A run reserves its allowance before it starts, so that runs side by side cannot pass a cap together. */
export interface Spending {
  /** Returns what the run may spend, at most `wanted`. Asking again replaces the run's earlier reservation. */
  reserve(run: Spender, wanted: number, caps: DailyCaps): Promise<number>;
  /** Replaces the reservation with what was spent. */
  settle(run: Spender, dollars: number): Promise<void>;
}

const KEEP_SECONDS = 3 * DAY_SECONDS;
const RESERVE = `local runId, allowed = ARGV[1], tonumber(ARGV[2])
for index, key in ipairs(KEYS) do
  local left = tonumber(ARGV[3 + index]) + tonumber(redis.call('HGET', key, runId) or 0)
  for _, dollars in ipairs(redis.call('HVALS', key)) do left = left - tonumber(dollars) end
  allowed = math.max(0, math.min(allowed, left))
end
for _, key in ipairs(KEYS) do
  redis.call('HSET', key, runId, tostring(allowed))
  redis.call('EXPIRE', key, ARGV[3])
end
return tostring(allowed)`;

function ledgersOf({ runId, installationId, repositoryId }: Spender): string[] {
  const day = runStartTime(runId).toISOString().slice(0, 10);
  return [keyOf('spent', day, 'repository', repositoryId), keyOf('spent', day, 'installation', installationId)];
}

export function openSpending(redis: Redis): Spending {
  return {
    async reserve(run: Spender, wanted: number, caps: DailyCaps): Promise<number> {
      const values = [run.runId, wanted, KEEP_SECONDS, caps.repository, caps.installation];
      return Number(await redis.eval(RESERVE, 2, ...ledgersOf(run), ...values));
    },

    async settle(run: Spender, dollars: number): Promise<void> {
      for (const key of ledgersOf(run))
        await redis.multi().hset(key, run.runId, dollars).expire(key, KEEP_SECONDS).exec();
    },
  };
}
