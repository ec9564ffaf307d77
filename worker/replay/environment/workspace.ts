import type { Command, CommandResult, Sandbox } from '../../../sandbox/sandbox.ts';
import type { JobRun } from '../../../src/domain/check-run.ts';
import type { Plan, Step } from '../../../src/domain/plan.ts';
import type { Repository } from '../../code/git/repository.ts';
import type { WorkflowJob } from '../workflow/plan-workflow.ts';

export interface StepOptions extends Pick<Command, 'timeoutMs' | 'maxOutputBytes' | 'outputFile'> {
  /** Opens the package registries to the step. */
  registries?: boolean;
}

export interface JobOptions {
  /** For the build and check steps together. Each install step has a limit of its own. */
  timeoutMs: number;
  /** Resolves dependencies as of this ISO time instead of the task's. */
  asOf?: string;
  /** Goes on after a failed step as if it had passed. The job still fails. */
  keepGoing?: boolean;
  /** Called after the last step, before the sandbox closes. */
  after?(workspace: Workspace): Promise<void>;
  /** Takes over the sandbox in which the job ran, and with it the duty to close it. */
  keep?(workspace: Workspace): void;
}

/** A commit with its dependencies installed, from which any number of clean workspaces can be opened. */
export interface Environment {
  readonly repository: Repository;
  readonly commit: string;
  /** The plan as carried out: its `differences` include substituted toolchains and dropped dependencies. */
  readonly plan: Plan;
  readonly cached: boolean;
  /** The workflow's job that the plan replays. Null when the steps come from a command, the settings or manifests. */
  readonly job: WorkflowJob | null;
  /**
   * Runs the whole job from its first step on a clean checkout of a commit or tree, with the registries. A failed
   * install is a failed job, not an error.
   */
  runJob(revision: string, options: JobOptions): Promise<JobRun>;
  /**
   * Starts a fresh sandbox with the services running, and the tracked files as in `revision` (a commit or a tree;
   * the default is `commit`). Where a manifest differs from the commit's, it installs again for this sandbox alone.
   * It does not build. Rejects with `SetupFailure` when that install fails.
   */
  open(revision?: string): Promise<Workspace>;
  /** Removes what was made for this run alone. */
  dispose(): Promise<void>;
}

/** A running sandbox that holds the project. Its commands stop when the run's signal aborts. */
export interface Workspace {
  readonly environment: Environment;
  readonly sandbox: Sandbox;
  /** The sandbox's variables plus what set-up added, such as the toolchains on `PATH`. */
  readonly env: Readonly<Record<string, string>>;
  /** Runs a step in its shell and folder, and hands what it wrote to `GITHUB_ENV` and the like to later steps. */
  runStep(step: Step, options: StepOptions): Promise<CommandResult>;
  /** Makes the tracked files equal to a commit or tree, keeping ignored files such as dependencies and builds. */
  checkout(revision: string): Promise<void>;
  /**
   * Records the files as they are now as a tree in the host's repository. It leaves out ignored files, caches, and
   * whatever set-up itself created or changed.
   */
  snapshot(): Promise<string>;
  close(): Promise<void>;
}

/** The project could not be installed. The message names the cause and the setting that mends it. */
export class SetupFailure extends Error {
  override readonly name = 'SetupFailure';
  readonly command: string;
  readonly output: string;

  constructor(message: string, command: string, output: string) {
    super(message);
    this.command = command;
    this.output = output;
  }
}
