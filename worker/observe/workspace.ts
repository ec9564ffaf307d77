import type { Command, CommandResult, Sandbox } from '../../sandbox/sandbox.ts';
import type { Plan, Step } from '../../src/domain/plan.ts';
import type { Repository } from '../code/git/repository.ts';

export interface StepOptions extends Pick<Command, 'timeoutMs' | 'maxOutputBytes' | 'outputFile'> {
  /** Opens the package registries to the step. */
  registries?: boolean;
}

/** As much of a replayed job's workspace as observing its processes takes. */
export interface ObservedWorkspace {
  readonly environment: { readonly repository: Repository; readonly commit: string; readonly plan: Plan };
  readonly sandbox: Sandbox;
  readonly env: Readonly<Record<string, string>>;
  runStep(step: Step, options: StepOptions): Promise<CommandResult>;
}
