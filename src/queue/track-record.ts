import type { Redis } from 'ioredis';
import { z } from 'zod';
import { JOB_VERSION, parseStored, repositoryRefSchema } from '../domain/job.ts';
import { keyOf } from './connection.ts';
import type { Repositories } from './repositories.ts';

const fateSchema = z.enum(['opened', 'merged', 'closed']);
export type Fate = z.infer<typeof fateSchema>;

const pullRunSchema = z.object({
  version: z.literal(JOB_VERSION),
  repositoryId: repositoryRefSchema.shape.repositoryId,
  repository: z.string(),
  number: z.number(),
  url: z.string().default(''),
  runId: z.string(),
  dollars: z.number(),
});
type PullRun = Omit<z.infer<typeof pullRunSchema>, 'version'>;

export interface PullRecord {
  repositoryId: number;
  /** Its latest name. */
  repository: string;
  number: number;
  url: string;
  fate: Fate;
  /** Oldest first. */
  runIds: string[];
  dollars: number;
}

/** What became of each pull request that the App opened. Every write can be repeated. */
export interface TrackRecord {
  addRun(run: PullRun): Promise<void>;
  setFate(repositoryId: number, number: number, fate: Fate): Promise<void>;
  /** Newest first. */
  list(): Promise<PullRecord[]>;
}

export function openTrackRecord(redis: Redis, repositories: Repositories): TrackRecord {
  const runsKey = keyOf('track-record', 'runs');
  const fatesKey = keyOf('track-record', 'fates');

  return {
    async addRun(run: PullRun): Promise<void> {
      await redis.hset(runsKey, run.runId, JSON.stringify({ version: JOB_VERSION, ...run }));
    },

    async setFate(repositoryId: number, number: number, fate: Fate): Promise<void> {
      await redis.hset(fatesKey, `${repositoryId}#${number}`, fate);
    },

    async list(): Promise<PullRecord[]> {
      const [stored, fates] = await Promise.all([redis.hvals(runsKey), redis.hgetall(fatesKey)]);
      const runs = stored.map((run) => parseStored(pullRunSchema, JSON.parse(run)));
      const pulls = new Map<string, PullRecord>();
      const names = new Map((await repositories.list()).map((known) => [known.repositoryId, known.repository]));
      for (const run of runs.sort((a, b) => a.runId.localeCompare(b.runId))) {
        const { repositoryId, number, url, runId, dollars } = run;
        const repository = names.get(repositoryId) ?? run.repository;
        const name = `${repositoryId || repository}#${number}`;
        const fate = fateSchema.parse(fates[name] ?? 'opened');
        const pull = pulls.get(name) ?? { repositoryId, repository, number, url, fate, runIds: [], dollars: 0 };
        pulls.set(name, { ...pull, runIds: [...pull.runIds, runId], dollars: pull.dollars + dollars });
      }
      return [...pulls.values()].reverse();
    },
  };
}
