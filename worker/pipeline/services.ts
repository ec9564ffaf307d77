import type { SandboxDriver } from '../../sandbox/sandbox.ts';
import type { Limits } from '../../src/domain/config.ts';
import type { RunStore } from '../../src/runs/run-store.ts';
import type { Models } from '../agent/models/model.ts';
import type { PublicRepositories } from '../code/git/public-repositories.ts';

/** What a worker process is given once, by the command line, and shares between its runs. */
export interface Services {
  driver: SandboxDriver;
  store: RunStore;
  /** Where actions, reusable workflows, hooks and git dependencies come from. */
  repositories?: PublicRepositories;
  /** Null when no model is configured; a run then ends after the project's own fixers. */
  models: Models | null;
  /** The operator's limits on one run. */
  limits: Limits;
  /** Holds repositories, symbol indexes and other files that can be made again. */
  cacheFolder: string;
  /** The size to which installed environments are pruned. */
  maxCacheBytes?: number;
}
