import { createPrivateKey } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { messageOf, UsageError } from '../../src/domain/errors.ts';
import { readSavedCredentials } from '../../src/setup/saved-credentials.ts';
import { dataFolder, readSettings } from './read.ts';

export interface GivenCredentials {
  appId: number;
  privateKey: string;
  webhookSecret: string | undefined;
}

const text = z.string().optional();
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
    {
      APP_ID: z.coerce.number().positive().int().optional(),
      PRIVATE_KEY: text,
      PRIVATE_KEY_PATH: text,
      WEBHOOK_SECRET: text,
    },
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

/** The environment's credentials, or else those that `agent-fix setup` saved. */
export async function findCredentials(env: NodeJS.ProcessEnv = process.env): Promise<GivenCredentials | null> {
  return readCredentials(env) ?? readSavedCredentials(dataFolder(env));
}
