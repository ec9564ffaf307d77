import { homedir } from 'node:os';
import path from 'node:path';
import { z } from 'zod';
import { UsageError } from '../../src/domain/errors.ts';

/** Validates the environment variables that `shape` names. An empty variable counts as unset. */
export function readSettings<Shape extends z.ZodRawShape>(
  shape: Shape,
  env: NodeJS.ProcessEnv = process.env,
): z.infer<z.ZodObject<Shape>> {
  const given = Object.fromEntries(Object.keys(shape).map((name) => [name, env[name]?.trim() || undefined]));
  const parsed = z.object(shape).safeParse(given);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map((issue) => `${String(issue.path[0])}: ${issue.message}`);
  throw new UsageError(faults.join('\n'), 'Correct the environment; docs/configuration.md lists every setting.');
}

export function dataFolder(env: NodeJS.ProcessEnv = process.env): string {
  const { AGENT_FIX_DATA_DIR, XDG_DATA_HOME } = readSettings(
    { AGENT_FIX_DATA_DIR: z.string().optional(), XDG_DATA_HOME: z.string().optional() },
    env,
  );
  return path.resolve(
    AGENT_FIX_DATA_DIR ?? path.join(XDG_DATA_HOME ?? path.join(homedir(), '.local/share'), 'agent-fix'),
  );
}
