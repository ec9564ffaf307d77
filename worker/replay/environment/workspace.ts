import type { Command, CommandResult, Sandbox } from '../../../sandbox/sandbox.ts';
import type { Plan, Step } from '../../../src/domain/plan.ts';
import type { Repository } from '../../code/git/repository.ts';

export interface StepOptions extends Pick<Command, 'timeoutMs' | 'maxOutputBytes' | 'outputFile'> {
  /** Opens the package registries to the step. */
  registries?: boolean;
}

/** A commit with its dependencies installed, from which any number of clean workspaces can be opened. */
export interface Environment {
  readonly repository: Repository;
  readonly commit: string;
  /** The plan as carried out: its `differences` include substituted toolchains and dropped dependencies. */
  readonly plan: Plan;
  readonly cached: boolean;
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
