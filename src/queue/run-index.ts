import type { Redis } from 'ioredis';
import { JOB_VERSION, parseStored } from '../domain/job.ts';
import { type RunSummary, runSummarySchema } from '../runs/summary.ts';
import { keyOf } from './connection.ts';

export type NamedRepository = Pick<RunSummary, 'repository' | 'repositoryId'>;

/** Every run's summary, shared by workers and servers. What a kept trace says can always be put here again. */
export interface RunIndex {
  put(summary: RunSummary): Promise<void>;
  /** Leaves a summary that is there already, which a worker may have put a moment ago. */
  add(summary: RunSummary): Promise<void>;
  get(runId: string): Promise<RunSummary | null>;
  /** What was put after `revision`, and the revision to ask with next. From 0, everything. */
  since(revision: number): Promise<{ summaries: RunSummary[]; revision: number }>;
  /** The runs that published to a pull request. */
  publishersOf(repository: NamedRepository, number: number): Promise<string[]>;
}

const SUMMARIES = keyOf('run-index', 'summaries');
const REVISIONS = keyOf('run-index', 'revisions');
/** Revisions follow the clock, so that they go on rising for a server that outlives Redis's data. */
const PUT = `if ARGV[4] == 'add' and redis.call('HEXISTS', KEYS[1], ARGV[1]) == 1 then return end
local latest = redis.call('ZRANGE', KEYS[2], -1, -1, 'WITHSCORES')[2] or 0
redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
redis.call('ZADD', KEYS[2], string.format('%.0f', math.max(latest + 1, tonumber(ARGV[3]))), ARGV[1])`;

function pullKey(repository: string | number, number: number): string {
  return keyOf('run-index', 'pull', repository, number);
}

function parseSummary(stored: string): RunSummary {
  return parseStored(runSummarySchema, JSON.parse(stored));
}

export function openRunIndex(redis: Redis): RunIndex {
  async function write(summary: RunSummary, mode: 'put' | 'add'): Promise<void> {
    const { runId, repository, repositoryId, pull } = summary;
    if (pull) await redis.sadd(pullKey(repositoryId ?? repository, pull.number), runId);
    const stored = JSON.stringify({ version: JOB_VERSION, ...summary });
    await redis.eval(PUT, 2, SUMMARIES, REVISIONS, runId, stored, Date.now(), mode);
  }

  return {
    put: (summary) => write(summary, 'put'),
    add: (summary) => write(summary, 'add'),

    async get(runId: string): Promise<RunSummary | null> {
      const stored = await redis.hget(SUMMARIES, runId);
      return stored === null ? null : parseSummary(stored);
    },

    async since(revision: number): ReturnType<RunIndex['since']> {
      const changes = await redis.zrangebyscore(REVISIONS, `(${revision}`, '+inf', 'WITHSCORES');
      if (changes.length === 0) return { summaries: [], revision };
      const runIds = changes.filter((_, index) => index % 2 === 0);
      const stored = (await redis.call('HMGET', [SUMMARIES, ...runIds])) as (string | null)[];
      return { summaries: stored.filter((one) => one !== null).map(parseSummary), revision: Number(changes.at(-1)) };
    },

    publishersOf({ repository, repositoryId }: NamedRepository, number: number): Promise<string[]> {
      return redis.sunion(pullKey(repository, number), pullKey(repositoryId ?? repository, number));
    },
  };
}
