import { z } from 'zod';
import { readSettings } from './read.ts';

export function readOperatorToken(env: NodeJS.ProcessEnv = process.env): string | undefined {
  const token = z.string().min(16, 'Expected at least 16 characters, as from `openssl rand -hex 16`');
  return readSettings({ AGENT_FIX_OPERATOR_TOKEN: token.optional() }, env).AGENT_FIX_OPERATOR_TOKEN;
}
