import type { ControlOptions } from '../worker/replay/control/control.ts';
import type { LocalTask } from './check-options.ts';
import { interruption } from './interruption.ts';
import { progress } from './output.ts';
import { openServices } from './services.ts';

/** All that it takes to run a local task's job, with no model. */
export async function localReplayOptions({
  task,
  repository,
  config,
  limits,
  ciLog,
}: LocalTask): Promise<ControlOptions> {
  const { driver, repositories, cacheFolder, maxCacheBytes } = await openServices(null);
  return {
    ...{ task, repository, config, ciLog },
    ...{ driver, repositories, cacheFolder, maxCacheBytes },
    timeoutMs: limits.commandSeconds * 1000,
    onProgress: progress,
    signal: interruption(),
  };
}
