import { homedir } from 'node:os';
import path from 'node:path';
import { openBubblewrap } from '../../sandbox/bubblewrap/machines.ts';
import { createDriver } from '../../sandbox/driver.ts';
import { DEFAULT_RESOURCE_LIMITS } from '../../sandbox/guest-setup.ts';
import type { SandboxDriver } from '../../sandbox/sandbox.ts';
import { dataFolder } from './read.ts';

export async function openDriver(env: NodeJS.ProcessEnv = process.env): Promise<SandboxDriver> {
  const data = dataFolder(env);
  const host = { home: homedir(), path: env.PATH?.split(':') ?? [], extraFolders: [], privateFolders: [data] };
  return createDriver(
    await openBubblewrap({ folder: path.join(data, 'sandbox'), host, limits: DEFAULT_RESOURCE_LIMITS }),
  );
}
