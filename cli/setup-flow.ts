import { randomBytes } from 'node:crypto';
import { createLog } from '../src/server/log.ts';
import { startServer } from '../src/server/server.ts';
import type { Choices } from '../src/setup/choices.ts';
import { credentialsFile, type SavedCredentials } from '../src/setup/saved-credentials.ts';
import { progress } from './output.ts';
import { readApiUrl, readLogLevel, readServerSettings, readWorkerSettings } from './settings/app.ts';
import { dataFolder } from './settings/read.ts';

/** Leads through creating the App, on the address where it will be served, and saves its credentials. */
export async function runSetupFlow({ name, organisation = '', url }: Partial<Choices> = {}): Promise<SavedCredentials> {
  await (await import('./check-settings.ts')).checkSettings();
  const { createSetupHandler } = await import('../src/setup/setup-handler.ts');
  let onCreated: (credentials: SavedCredentials, installUrl: string) => void;
  const created = new Promise<[SavedCredentials, string]>((resolve) => {
    onCreated = (...result) => resolve(result);
  });
  const { path, handler } = createSetupHandler({
    apiUrl: readApiUrl(),
    dataFolder: dataFolder(),
    suggested: {
      name: name ?? `agent-fix-${organisation || randomBytes(3).toString('hex')}`.slice(0, 34),
      organisation,
      url: url ?? readWorkerSettings().publicUrl ?? '',
    },
    onCreated: (...result) => onCreated(...result),
  });
  const server = await startServer({ ...readServerSettings(), handlers: [handler], log: createLog(readLogLevel()) });
  const address = server.url.replace(/\/\/(0\.0\.0\.0|\[::\]):/, '//localhost:');
  progress(`agent-fix needs a GitHub App of its own. To create one, open:\n\n  ${address}${path}\n`);
  progress('To use an App that you have, set APP_ID, PRIVATE_KEY_PATH and WEBHOOK_SECRET instead.');

  const [credentials, installUrl] = await created;
  await server.close();
  progress(`Saved the App's credentials in ${credentialsFile(dataFolder())}.\nInstall it: ${installUrl}`);
  return credentials;
}
