import { z } from 'zod';
import { UsageError } from '../../src/domain/errors.ts';
import type { SignInClient } from '../../src/github/sign-in.ts';
import { SIGN_IN_PATH } from '../../src/pages/sign-in.ts';
import { readSavedCredentials, type SavedCredentials } from '../../src/setup/saved-credentials.ts';
import { readApiUrl, readWorkerSettings } from './app.ts';
import { readCredentials } from './credentials.ts';
import { dataFolder, readSettings } from './read.ts';

export function readOperatorToken(env: NodeJS.ProcessEnv = process.env): string | undefined {
  const token = z.string().min(16, 'Expected at least 16 characters, as from `openssl rand -hex 16`');
  return readSettings({ AGENT_FIX_OPERATOR_TOKEN: token.optional() }, env).AGENT_FIX_OPERATOR_TOKEN;
}

/** What set-up saved, unless the environment names an App of its own. */
async function savedSettings(env: NodeJS.ProcessEnv): Promise<Partial<SavedCredentials>> {
  return (!readCredentials(env) && (await readSavedCredentials(dataFolder(env)))) || {};
}

export async function findPublicUrl(env: NodeJS.ProcessEnv = process.env): Promise<string | undefined> {
  return readWorkerSettings(env).publicUrl ?? (await savedSettings(env)).publicUrl;
}

/** Undefined when sign-in with GitHub is not set up, which leaves private repositories' pages to the operator. */
export async function findSignInClient(env: NodeJS.ProcessEnv = process.env): Promise<SignInClient | undefined> {
  const text = z.string().optional();
  const given = readSettings({ GITHUB_CLIENT_ID: text, GITHUB_CLIENT_SECRET: text }, env);
  const saved = await savedSettings(env);
  const clientId = given.GITHUB_CLIENT_ID ?? saved.clientId;
  const clientSecret = given.GITHUB_CLIENT_SECRET ?? saved.clientSecret;
  if (clientId === undefined && clientSecret === undefined) return undefined;
  if (clientId === undefined || clientSecret === undefined) {
    throw new UsageError(
      'Only one of GITHUB_CLIENT_ID and GITHUB_CLIENT_SECRET is set.',
      "Set both, from the App's settings page, or neither.",
    );
  }
  const publicUrl = await findPublicUrl(env);
  return { apiUrl: readApiUrl(env), clientId, clientSecret, callbackUrl: publicUrl && publicUrl + SIGN_IN_PATH };
}
