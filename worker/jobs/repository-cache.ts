import { readdir, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import type { RepositoryRef } from '../../src/domain/job.ts';
import type { Services } from '../pipeline/services.ts';
import { removeEnvironments } from '../replay/environment/layer.ts';
import type { WorkerContext } from './context.ts';

interface Cache {
  repositoryId: number;
  folder: string;
}

const REPOSITORIES = 'repositories';

/** Gives a run a cache folder that holds its repository's files and no other's, so that they can go together. */
export function servicesFor(services: Services, repositoryId: number | undefined): Services {
  if (repositoryId === undefined) return services;
  return { ...services, cacheFolder: path.join(services.cacheFolder, REPOSITORIES, String(repositoryId)) };
}

export function forRepository(context: WorkerContext, ref: Pick<RepositoryRef, 'repositoryId'>): WorkerContext {
  return { ...context, services: servicesFor(context.services, ref.repositoryId) };
}

async function listCaches({ services }: WorkerContext): Promise<Cache[]> {
  const parent = path.join(services.cacheFolder, REPOSITORIES);
  const names = await readdir(parent).catch(() => []);
  return names.map((name) => ({ repositoryId: Number(name), folder: path.join(parent, name) }));
}

/** The folder goes last, as it is what shows that this machine has something to delete. */
async function deleteCache({ services }: WorkerContext, { repositoryId, folder }: Cache): Promise<void> {
  await removeEnvironments(services.driver, { repositoryId, repository: '' });
  await rm(folder, { recursive: true, force: true });
}

/** Every worker does this for its own machine. A run that is still being stopped would write its files again. */
export async function deleteRemovedRepositories(context: WorkerContext): Promise<void> {
  const { state, log } = context;
  for (const { repositoryId, folder } of await listCaches(context)) {
    const ref = (await state.repositories.isRemoved(repositoryId)) && (await state.repositories.get(repositoryId));
    if (!ref || (await state.runs.list(ref.installationId, repositoryId)).length > 0) continue;
    await deleteCache(context, { repositoryId, folder });
    log.info({ repository: ref.repository }, 'Deleted the clone and caches of a repository that the App has left');
  }
}

export async function deleteUnusedCaches(context: WorkerContext, usedSince: number): Promise<void> {
  for (const cache of await listCaches(context)) {
    if ((await stat(cache.folder)).mtimeMs < usedSince) await deleteCache(context, cache);
  }
  // Release 0.1.0 kept its clones here, under names that do not say whose they are.
  await rm(path.join(context.services.cacheFolder, 'clones'), { recursive: true, force: true });
}
