import { statfs } from 'node:fs/promises';
import type { Redis } from 'ioredis';
import type { Logger } from 'pino';

const WATCH_MS = 60_000;
/** Redis frees what it had half written before it exits, so a disk that stopped it may have a little left. */
const NEARLY_FULL_BYTES = 16 * 2 ** 20;

/** Redis cannot write this to its own log, which is on the same disk. */
export async function describeFullDisk(folder: string): Promise<string | null> {
  const disk = await statfs(folder).catch(() => null);
  if (!disk) return null;
  const outOfFiles = disk.files > 0 && disk.ffree === 0;
  const free = disk.bavail * disk.bsize;
  if (free >= NEARLY_FULL_BYTES && !outOfFiles) return null;
  return `The disk that holds ${folder} is full (${outOfFiles ? 'no inodes' : `${Math.floor(free / 1024)} KiB`} free).`;
}

/** What a server that is up, but takes no writes, says of it in `INFO`. Null when all is well. */
export function describeRefusedWrites(info: string): string | null {
  const value = (name: string): string | undefined => new RegExp(`^${name}:(\\w+)`, 'm').exec(info)?.[1];
  if (value('aof_last_write_status') === 'err' || value('rdb_last_bgsave_status') === 'err') {
    return 'Redis cannot write to its disk, which is probably full. Free some space there.';
  }
  const limit = Number(value('maxmemory'));
  return limit > 0 && Number(value('used_memory')) >= limit ? 'Redis has reached its maxmemory. Raise it.' : null;
}

/** A server that refuses writes fails each job in a way of its own, so the cause is logged here. Returns its `stop`. */
export function watchWrites(redis: Redis, log: Logger): () => void {
  async function look(): Promise<void> {
    const fault = redis.status === 'ready' && describeRefusedWrites(await redis.info().catch(() => ''));
    if (fault) log.error(fault);
  }
  void look();
  const timer = setInterval(look, WATCH_MS);
  return () => clearInterval(timer);
}
