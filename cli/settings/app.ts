import { z } from 'zod';
import type { WorkerSettings } from '../../worker/jobs/context.ts';
import { readGitEnv } from './git.ts';
import { readSettings } from './read.ts';

export interface ServerSettings {
  host: string;
  port: number;
  /** Where `agent-fix worker` serves /healthz and /metrics; unset, it serves nothing. */
  workerPort: number | undefined;
  metricsToken: string | undefined;
}

const port = z.coerce.number().int().min(0).max(65_535);
const amount = z.coerce.number().positive();
const address = z.url({ protocol: /^https?$/ }).transform((url) => url.replace(/\/+$/, ''));

const credentialScope = z
  .string()
  .default('')
  .transform((names) => names.toLowerCase().match(/[^\s,]+/g) ?? [])
  .refine(
    (names) => names.every((name) => /^[\w-]+(\/[\w.-]+|\[bot])?$/.test(name)),
    'Expected owners, repositories as owner/name, and bots as name[bot]',
  );

export function readApiUrl(env: NodeJS.ProcessEnv = process.env): string {
  return readSettings({ GITHUB_API_URL: address.default('https://api.github.com') }, env).GITHUB_API_URL;
}

/** An Enterprise Server may have its rate limits turned off. */
export function readPacing(env: NodeJS.ProcessEnv = process.env): boolean {
  return readSettings({ AGENT_FIX_PACE_WRITES: z.stringbool().default(true) }, env).AGENT_FIX_PACE_WRITES;
}

export function readRedisUrl(env: NodeJS.ProcessEnv = process.env): string | undefined {
  const url = z.string().regex(/^(rediss?:\/\/|\/)/, 'Expected redis://, rediss:// or the path of a socket');
  return readSettings({ REDIS_URL: url.optional() }, env).REDIS_URL;
}

export function readLogLevel(env: NodeJS.ProcessEnv = process.env): string {
  const level = z.enum(['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent']);
  return readSettings({ LOG_LEVEL: level.default('info') }, env).LOG_LEVEL;
}

export function readServerSettings(env: NodeJS.ProcessEnv = process.env): ServerSettings {
  const settings = readSettings(
    {
      HOST: z.string().default('127.0.0.1'),
      PORT: port.default(3000),
      AGENT_FIX_WORKER_PORT: port.optional(),
      AGENT_FIX_METRICS_TOKEN: z.string().optional(),
    },
    env,
  );
  return {
    host: settings.HOST,
    port: settings.PORT,
    workerPort: settings.AGENT_FIX_WORKER_PORT,
    metricsToken: settings.AGENT_FIX_METRICS_TOKEN,
  };
}

/** Credentials that no repository is named for reach none, which the operator should hear of. */
export function hasUnusedCredentials(env: NodeJS.ProcessEnv = process.env): boolean {
  return Boolean(env.AGENT_FIX_REGISTRY_CREDENTIALS?.trim()) && readWorkerSettings(env).credentialScope.length === 0;
}

export function readWorkerSettings(env: NodeJS.ProcessEnv = process.env): WorkerSettings {
  const settings = readSettings(
    {
      AGENT_FIX_CONCURRENCY: amount.int().default(2),
      AGENT_FIX_LOCK_SECONDS: amount.int().default(30),
      AGENT_FIX_DRAIN_SECONDS: z.coerce.number().nonnegative().default(15),
      AGENT_FIX_KEEP_DAYS: amount.min(1).default(30),
      AGENT_FIX_MAX_DAILY_DOLLARS_PER_REPOSITORY: amount.default(25),
      AGENT_FIX_MAX_DAILY_DOLLARS_PER_INSTALLATION: amount.default(100),
      AGENT_FIX_DRY_RUN: z.stringbool().default(false),
      AGENT_FIX_REGISTRY_CREDENTIALS_FOR: credentialScope,
      AGENT_FIX_PUBLIC_URL: address.optional(),
    },
    env,
  );
  return {
    concurrency: settings.AGENT_FIX_CONCURRENCY,
    lockSeconds: settings.AGENT_FIX_LOCK_SECONDS,
    drainSeconds: settings.AGENT_FIX_DRAIN_SECONDS,
    keepDays: settings.AGENT_FIX_KEEP_DAYS,
    dailyCaps: {
      repository: settings.AGENT_FIX_MAX_DAILY_DOLLARS_PER_REPOSITORY,
      installation: settings.AGENT_FIX_MAX_DAILY_DOLLARS_PER_INSTALLATION,
    },
    dryRun: settings.AGENT_FIX_DRY_RUN,
    credentialScope: settings.AGENT_FIX_REGISTRY_CREDENTIALS_FOR,
    publicUrl: settings.AGENT_FIX_PUBLIC_URL,
    gitEnv: readGitEnv(env),
  };
}
