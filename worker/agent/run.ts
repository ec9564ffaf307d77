import type { CheckRun } from '../../src/domain/check-run.ts';
import type { Config, Limits } from '../../src/domain/config.ts';
import type { Proof } from '../../src/domain/proof.ts';
import type { Reproduction } from '../../src/domain/reproduction.ts';
import type { Task } from '../../src/domain/task.ts';
import type { RunStore } from '../../src/runs/run-store.ts';
import type { Trace } from '../../src/runs/trace.ts';
import type { Repository } from '../code/git/repository.ts';
import type { Frame } from '../languages/stack-frames.ts';
import type { Environment } from '../replay/environment/workspace.ts';

/** What is known once the project is installed and its check has been run. */
export interface KnownFailure {
  environment: Environment;
  reproduction: Reproduction;
  /** The check's run on the unpatched commit. */
  baseline: CheckRun;
  /** The project's frames in the stacks that the report or the failure holds. */
  frames: Frame[];
  /** The evidence uncut, for the agent to read when it wants more. */
  fullEvidence: string;
}

/** What the agent is given of a run. */
export interface AgentRun extends KnownFailure {
  task: Task;
  repository: Repository;
  config: Config;
  limits: Limits;
  trace: Trace;
  signal: AbortSignal;
  lastTry?: boolean;
  services: { store: RunStore; cacheFolder: string };
  /** Proves a tree and records the proof, or finds it recorded. */
  prove(tree: string): Promise<Proof>;
}

export function commandTimeoutMs(run: Pick<AgentRun, 'limits'>): number {
  return run.limits.commandSeconds * 1000;
}

export async function recordProof(
  { trace, repository, task }: Pick<AgentRun, 'trace' | 'repository' | 'task'>,
  tree: string,
  proof: Proof,
): Promise<void> {
  await trace.append({
    type: 'proof.finished',
    proof,
    patch: await trace.saveBlob(await repository.diff(task.commit, tree)),
  });
}
