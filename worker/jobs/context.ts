import type { Logger } from 'pino';
import type { Config, Limits } from '../../src/domain/config.ts';
import type { TraceEvent } from '../../src/domain/events.ts';
import type { RepairJob } from '../../src/domain/job.ts';
import type { Proof } from '../../src/domain/proof.ts';
import type { RepairResult } from '../../src/domain/result.ts';
import type { Task } from '../../src/domain/task.ts';
import type { GitHub, GitHubApp } from '../../src/github/app.ts';
import type { DailyCaps } from '../../src/queue/spending.ts';
import type { State } from '../../src/queue/state.ts';
import type { Trace } from '../../src/runs/trace.ts';
import type { Metrics } from '../../src/server/metrics.ts';
import type { Repository } from '../code/git/repository.ts';
import type { Services } from '../pipeline/services.ts';
import type { CiSources } from '../replay/environment/ci-sources.ts';
import type { Clone } from './clone.ts';
import type { CredentialScope } from './credential-scope.ts';
import type { Ending } from './ending.ts';

export interface PipelineInput extends Pick<CiSources, 'ciLog' | 'artifacts'> {
  task: Task;
  repository: Repository;
  config: Config;
  signal: AbortSignal;
  gitHost: string;
}

/** The stages that the command line shares. They know nothing of GitHub or of queues. */
export interface Pipeline {
  repair(input: PipelineInput & { trace: Trace; lastTry: boolean }, services: Services): Promise<RepairResult>;
  verifyPatch(
    input: PipelineInput & { patch: string },
    services: { driver: Services['driver']; limits: Limits },
  ): Promise<Proof>;
}

export interface WorkerSettings {
  /** Repairs at a time in this process. */
  concurrency: number;
  /** How long a dead worker's job waits for another. */
  lockSeconds: number;
  /** How long a stopping worker lets its runs go on before it hands them back. */
  drainSeconds: number;
  keepDays: number;
  dailyCaps: DailyCaps;
  dryRun: boolean;
  credentialScope: CredentialScope;
  /** Where the run pages are served. */
  publicUrl?: string;
  gitEnv: Record<string, string>;
}

/** What a worker process is given once. */
export interface WorkerContext {
  app: GitHubApp;
  state: State;
  services: Services;
  pipeline: Pipeline;
  settings: WorkerSettings;
  metrics: Metrics;
  log: Logger;
}

/** What the queue says about one attempt at a job. */
export interface Attempt {
  signal: AbortSignal;
  /** No retry follows if this one throws. */
  lastTry: boolean;
}

/** A run's one comment and its check run. */
export interface Status {
  /** Also shows the run as a check run on this commit. */
  attachCheckRun(commit: string): void;
  /** Shows progress soon, without holding up the run. A fault in doing so is only logged. */
  progress(events: readonly TraceEvent[], note?: string): void;
  /** Waits for the write under way, and drops the one that is still to come. */
  quiet(): Promise<void>;
  /** Resolves once the progress given so far has been shown. */
  flush(): Promise<void>;
  finish(ending: Ending, events: readonly TraceEvent[]): Promise<void>;
}

/** One attempt at one repair job. */
export interface Run extends WorkerContext, Attempt {
  job: RepairJob;
  caseId: string;
  github: GitHub;
  clone: Clone;
  config: Config;
  status: Status;
}
