import path from 'node:path';
import type { Models } from '../worker/agent/models/model.ts';
import type { Services } from '../worker/pipeline/services.ts';
import { openPublicRepositories } from './settings/git.ts';
import { readCacheBytes, readLimits } from './settings/limits.ts';
import { openModels } from './settings/models.ts';
import { dataFolder } from './settings/read.ts';
import { openDriver } from './settings/sandbox.ts';
import { openRunStore } from './settings/store.ts';

export async function openServices(models: Models | null = openModels()): Promise<Services> {
  return {
    models,
    repositories: openPublicRepositories(),
    limits: readLimits(),
    store: openRunStore(),
    cacheFolder: path.join(dataFolder(), 'cache'),
    maxCacheBytes: readCacheBytes(),
    driver: await openDriver(),
  };
}
