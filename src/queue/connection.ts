import { isIP } from 'node:net';
import { Redis, type RedisOptions } from 'ioredis';
import type { Logger } from 'pino';

/** Starts every key that agent-fix keeps in Redis. */
export const PREFIX = 'agent-fix';
export const DAY_SECONDS = 86_400;
/** Longer than GitHub lets a delivery be sent again. */
export const REMEMBER_SECONDS = 8 * DAY_SECONDS;

export function keyOf(...parts: (string | number)[]): string {
  return [PREFIX, ...parts].join(':');
}

/** A hosted Redis may route by the server's name in the TLS greeting, which ioredis does not send by itself. */
export function tlsOptions(url: string): Pick<RedisOptions, 'tls'> {
  const { protocol, hostname = '' } = URL.parse(url) ?? {};
  return protocol === 'rediss:' && !isIP(hostname.replace(/^\[|]$/g, '')) ? { tls: { servername: hostname } } : {};
}

/** Commands on this connection wait for Redis to come back, however long that takes. */
export function connectRedis(url: string, log: Logger): Redis {
  const redis = new Redis(url, {
    ...tlsOptions(url),
    maxRetriesPerRequest: null,
    retryStrategy: (tries) => Math.min(tries * 100, 2000),
  });
  let reported = false;
  redis.on('ready', () => {
    reported = false;
  });
  redis.on('error', (err) => {
    if (!reported) log.error({ err }, 'Redis cannot be reached');
    reported = true;
  });
  return redis;
}

/** Rejects if Redis has not answered in time. The command may still take effect later. */
export async function withinMs<Result>(milliseconds: number, command: Promise<Result>): Promise<Result> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(`Redis did not answer within ${milliseconds} ms`)), milliseconds);
  });
  return Promise.race([command, late]).finally(() => clearTimeout(timer));
}
