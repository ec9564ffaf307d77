import path from 'node:path';
import { z } from 'zod';
import { createFolderStore } from '../../src/runs/folder-store.ts';
import type { RunStore } from '../../src/runs/run-store.ts';
import { createS3Store } from '../../src/runs/s3-store.ts';
import { dataFolder, readSettings } from './read.ts';

const required = z.string('Required when AGENT_FIX_S3_URL is set');
const S3_SETTINGS = {
  AWS_ACCESS_KEY_ID: required,
  AWS_SECRET_ACCESS_KEY: required,
  AWS_SESSION_TOKEN: z.string().optional(),
  AWS_REGION: z.string().default('us-east-1'),
};

/** Runs are kept in the data folder, unless AGENT_FIX_S3_URL names a bucket. */
export function openRunStore(env: NodeJS.ProcessEnv = process.env): RunStore {
  const address = z.url({ protocol: /^https?$/, error: "Expected the bucket's http:// or https:// address" });
  const { AGENT_FIX_S3_URL } = readSettings({ AGENT_FIX_S3_URL: address.optional() }, env);
  if (AGENT_FIX_S3_URL === undefined) return createFolderStore(path.join(dataFolder(env), 'runs'));
  const settings = readSettings(S3_SETTINGS, env);
  return createS3Store({
    url: AGENT_FIX_S3_URL.replace(/\/+$/, ''),
    region: settings.AWS_REGION,
    accessKeyId: settings.AWS_ACCESS_KEY_ID,
    secretAccessKey: settings.AWS_SECRET_ACCESS_KEY,
    sessionToken: settings.AWS_SESSION_TOKEN,
  });
}
