import type { CheckRun } from '../../src/domain/check-run.ts';
import type { Config, Limits } from '../../src/domain/config.ts';
import type { Recipe } from '../../src/domain/recipe.ts';
import type { Reproduction } from '../../src/domain/reproduction.ts';
import type { Task } from '../../src/domain/task.ts';
import type { Trace } from '../../src/runs/trace.ts';
import type { Repository } from '../code/git/repository.ts';
import type { Frame } from '../languages/stack-frames.ts';

import type { Control, ControlOptions } from '../replay/control/control.ts';
import type { CiSources } from '../replay/environment/ci-sources.ts';

import type { Environment } from '../replay/environment/workspace.ts';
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
export interface Investigation extends Run {
  environment: Environment;
  /** What was added to the job to make it replay. */
  recipe: Recipe | null;
  /** The job at the last green commit. It runs only when asked, and once. */
  control: Control | null;
  reproduction: Reproduction;
  /** The check's run on the unpatched commit. */
  baseline: CheckRun;
  /** The project's frames in the stacks that the report or the failure holds. */
  frames: Frame[];
  /** The evidence uncut, for the agent to read when it wants more. */
  fullEvidence: string;
}

export function commandTimeoutMs(run: Pick<Run, 'limits'>): number {
  return run.limits.commandSeconds * 1000;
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
