import type { Redis } from 'ioredis';
import { z } from 'zod';
import { parseStored } from '../domain/job.ts';
import { type Fate, fateSchema } from '../domain/notes.ts';
import { keyOf } from './connection.ts';

const recordSchema = z.object({
  runId: z.string(),
  repository: z.string(),
  repositoryId: z.number().optional(),
  number: z.number(),
  url: z.string().default(''),
  dollars: z.number(),
});
export type RecordedPublication = z.infer<typeof recordSchema> & { fate: Fate };

/** What release 0.1.0 published, oldest first. It kept that in Redis and not in its traces. */
export async function readTrackRecord(redis: Redis): Promise<RecordedPublication[]> {
  const stored = await redis.hvals(keyOf('track-record', 'runs'));
  const fates = await redis.hgetall(keyOf('track-record', 'fates'));
  const records = stored.map((record) => parseStored(recordSchema, JSON.parse(record)));
  return records
    .sort((a, b) => a.runId.localeCompare(b.runId))
    .map((record) => {
      const fate = fates[`${record.repositoryId}#${record.number}`] ?? fates[`${record.repository}#${record.number}`];
      return { ...record, fate: fateSchema.safeParse(fate).data ?? 'open' };
    });
}
