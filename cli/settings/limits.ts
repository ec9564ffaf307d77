import { z } from 'zod';
import { DEFAULT_LIMITS, type Limits } from '../../src/domain/config.ts';
import { readSettings } from './read.ts';

/** The operator's limits on one run. */
export function readLimits(env: NodeJS.ProcessEnv = process.env): Limits {
  const amount = z.coerce.number().positive();
  const settings = readSettings(
    {
      AGENT_FIX_MAX_STEPS: amount.int().default(DEFAULT_LIMITS.steps),
      AGENT_FIX_MAX_TOKENS: amount.int().default(DEFAULT_LIMITS.tokens),
      AGENT_FIX_MAX_DOLLARS: amount.default(DEFAULT_LIMITS.dollars),
      AGENT_FIX_MAX_MINUTES: amount.default(DEFAULT_LIMITS.minutes),
      AGENT_FIX_MAX_COMMAND_SECONDS: amount.default(DEFAULT_LIMITS.commandSeconds),
      AGENT_FIX_MAX_ATTEMPTS: amount.int().default(DEFAULT_LIMITS.attempts),
      AGENT_FIX_MAX_PATCH_LINES: amount.int().default(DEFAULT_LIMITS.patchLines),
    },
    env,
  );
  return {
    steps: settings.AGENT_FIX_MAX_STEPS,
    tokens: settings.AGENT_FIX_MAX_TOKENS,
    dollars: settings.AGENT_FIX_MAX_DOLLARS,
    minutes: settings.AGENT_FIX_MAX_MINUTES,
    commandSeconds: settings.AGENT_FIX_MAX_COMMAND_SECONDS,
    attempts: settings.AGENT_FIX_MAX_ATTEMPTS,
    patchLines: settings.AGENT_FIX_MAX_PATCH_LINES,
  };
}

export function readCacheBytes(env: NodeJS.ProcessEnv = process.env): number | undefined {
  const gigabytes = readSettings(
    { AGENT_FIX_CACHE_GB: z.coerce.number().positive().optional() },
    env,
  ).AGENT_FIX_CACHE_GB;
  return gigabytes && gigabytes * 2 ** 30;
}
