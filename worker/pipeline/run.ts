import type { Config, Limits } from '../../src/domain/config.ts';
import type { Recipe } from '../../src/domain/recipe.ts';
import type { Task } from '../../src/domain/task.ts';
import type { Trace } from '../../src/runs/trace.ts';
import { commandTimeoutMs, type KnownFailure } from '../agent/run.ts';
import type { Repository } from '../code/git/repository.ts';

import type { Control, ControlOptions } from '../replay/control/control.ts';
import type { CiSources } from '../replay/environment/ci-sources.ts';

import type { Services } from './services.ts';

export interface RepairRequest extends Omit<CiSources, 'repositories'> {
  task: Task;
  /** Holds the task's commit with its history. */
  repository: Repository;
  config: Config;
  /** A trace that already has events is resumed. */
  trace: Trace;
  /** A `Cancellation` ends the run for good. Any other reason is thrown, and leaves the run to be resumed. */
  signal?: AbortSignal;
  /** Nobody will resume this run, so a model outage ends it with a result instead of an error. */
  lastTry?: boolean;
  /** The App's own GitHub host, which the install of the unpatched commit may reach. */
  gitHost?: string;
}

/** What every stage of one run shares. */
export interface Run extends RepairRequest {
  services: Services;
  /** The operator's limits, tightened by the repository's. */
  limits: Limits;
  /** The request's signal, joined with the run's deadline. */
  signal: AbortSignal;
}

/** A run whose project is installed and whose check has been run. */
export interface Investigation extends Run, KnownFailure {
  /** What was added to the job to make it replay. */
  recipe: Recipe | null;
  /** The job at the last green commit. It runs only when asked, and once. */
  control: Control | null;
}

/** All that it takes to set a run's job up, or another job of its repository, and to run it at any commit. */
export function replayOptionsOf(run: Run): ControlOptions {
  const { repository, task, config, signal, gitHost, ciLog, artifacts, trace } = run;
  const { driver, repositories, cacheFolder, maxCacheBytes } = run.services;
  return {
    ...{ repository, task, config, signal, gitHost, ciLog, artifacts },
    ...{ driver, repositories, cacheFolder, maxCacheBytes },
    timeoutMs: commandTimeoutMs(run),
    onProgress: trace.progress,
  };
}
