import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { UsageError } from '../domain/errors.ts';

const VERSION = 1;
const credentialsSchema = z.object({
  appId: z.int(),
  privateKey: z.string().min(1),
  webhookSecret: z.string().min(1),
  // Release 0.1.0 saved none of these.
  clientId: z.string().optional(),
  clientSecret: z.string().optional(),
  publicUrl: z.string().optional(),
});
export type SavedCredentials = z.infer<typeof credentialsSchema>;

export function credentialsFile(dataFolder: string): string {
  return path.join(dataFolder, 'credentials.json');
}

export async function readSavedCredentials(dataFolder: string): Promise<SavedCredentials | null> {
  const file = credentialsFile(dataFolder);
  try {
    const json = JSON.parse(await readFile(file, 'utf8'));
    return credentialsSchema.parse(json.version === VERSION ? json : null);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return null;
    // A parser's message could quote the key.
    throw new UsageError(
      `${file} is unreadable, damaged or from a newer release.`,
      'Restore it, set APP_ID, PRIVATE_KEY and WEBHOOK_SECRET instead, or move it away to create a new App.',
    );
  }
}

export async function saveCredentials(dataFolder: string, credentials: SavedCredentials): Promise<void> {
  const file = credentialsFile(dataFolder);
  const unfinished = `${file}.new`;
  await mkdir(dataFolder, { recursive: true, mode: 0o700 });
  await rm(unfinished, { force: true });
  await writeFile(unfinished, JSON.stringify({ version: VERSION, ...credentials }), {
    mode: 0o600,
    flag: 'wx',
    flush: true,
  });
  await rename(unfinished, file);
}
