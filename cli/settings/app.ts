import { createPrivateKey } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { messageOf, UsageError } from '../../src/domain/errors.ts';
import type { WorkerSettings } from '../../worker/jobs/context.ts';
import { readGitEnv } from './git.ts';
import { readSettings } from './read.ts';

export interface GivenCredentials {
  appId: number;
  privateKey: string;
  webhookSecret: string | undefined;
}

export interface ServerSettings {
  host: string;
  port: number;
  /** Where `agent-fix worker` serves /healthz and /metrics; unset, it serves nothing. */
  workerPort: number | undefined;
  metricsToken: string | undefined;
}

const text = z.string().optional();
const port = z.coerce.number().int().min(0).max(65_535);
const amount = z.coerce.number().positive();
const address = z.url({ protocol: /^https?$/ }).transform((url) => url.replace(/\/+$/, ''));
const PEM = /-----BEGIN ([A-Z ]+)-----([\s\S]+?)-----END \1-----/;

/** Takes a key as people paste it: in quotes, as base64, or with its line breaks escaped or lost. */
export function normalizePrivateKey(pasted: string, source: string): string {
  const decoded = pasted.includes('-----BEGIN') ? pasted : Buffer.from(pasted, 'base64').toString();
  const [, kind, body = ''] = PEM.exec(decoded) ?? [];
  const lines = body.replace(/\\+[rn]|\s/g, '').match(/.{1,64}/g) ?? [];
  const key = `-----BEGIN ${kind}-----\n${lines.join('\n')}\n-----END ${kind}-----\n`;
  try {
    createPrivateKey(key);
    return key;
  } catch {
    throw new UsageError(
      `${source} does not hold a private key.`,
      "Give the whole .pem file from the App's settings page, as it is or as base64.",
    );
  }
}

function readKeyFile(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    throw new UsageError(`PRIVATE_KEY_PATH cannot be read: ${messageOf(error)}`, "Point it at the App's .pem file.");
  }
}

/** Null when the environment names no App at all. */
export function readCredentials(env: NodeJS.ProcessEnv = process.env): GivenCredentials | null {
  const { APP_ID, PRIVATE_KEY, PRIVATE_KEY_PATH, WEBHOOK_SECRET } = readSettings(
    { APP_ID: amount.int().optional(), PRIVATE_KEY: text, PRIVATE_KEY_PATH: text, WEBHOOK_SECRET: text },
    env,
  );
  const pasted = PRIVATE_KEY ?? (PRIVATE_KEY_PATH && readKeyFile(PRIVATE_KEY_PATH));
  if (APP_ID === undefined && pasted === undefined) return null;
  if (APP_ID === undefined || pasted === undefined) {
    throw new UsageError(
      APP_ID === undefined ? 'A private key is set, but APP_ID is not.' : 'APP_ID is set, but no private key is.',
      'Set APP_ID and one of PRIVATE_KEY and PRIVATE_KEY_PATH, or none of them to create a new App.',
    );
  }
  const privateKey = normalizePrivateKey(pasted, PRIVATE_KEY ? 'PRIVATE_KEY' : 'The file at PRIVATE_KEY_PATH');
  return { appId: APP_ID, privateKey, webhookSecret: WEBHOOK_SECRET };
}

export function readApiUrl(env: NodeJS.ProcessEnv = process.env): string {
  return readSettings({ GITHUB_API_URL: address.default('https://api.github.com') }, env).GITHUB_API_URL;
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
      AGENT_FIX_METRICS_TOKEN: text,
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
    publicUrl: settings.AGENT_FIX_PUBLIC_URL,
    gitEnv: readGitEnv(env),
  };
}
