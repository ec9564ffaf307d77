import path from 'node:path';
import { readPacing, readWorkerSettings } from '../../../cli/settings/app.ts';
import { DEFAULT_LIMITS } from '../../../src/domain/config.ts';
import { createGitHubApp } from '../../../src/github/app.ts';
import { openState } from '../../../src/queue/state.ts';
import { createFolderStore } from '../../../src/runs/folder-store.ts';
import { createMetrics } from '../../../src/server/metrics.ts';

export function credentialsOf(env) {
  return { appId: Number(env.APP_ID), privateKey: env.PRIVATE_KEY, apiUrl: env.GITHUB_API_URL };
}

/** A worker's context from settings as the command line reads them, with no sandbox and a model that is never called. */
export function workerContext({ env, pipeline, log, services, now }) {
  const state = openState(env.REDIS_URL, log);
  return {
    app: createGitHubApp(credentialsOf(env), { paced: readPacing(env), now }),
    state,
    services: {
      driver: { removeOrphans: async () => 0, layers: { list: async () => [] } },
      store: createFolderStore(path.join(env.AGENT_FIX_DATA_DIR, 'runs')),
      models: {},
      limits: DEFAULT_LIMITS,
      cacheFolder: path.join(env.AGENT_FIX_DATA_DIR, 'cache'),
      ...services,
    },
    pipeline,
    settings: readWorkerSettings({ PATH: process.env.PATH, ...env }),
    metrics: createMetrics(state.queues),
    log,
  };
}
