import type { Outcome } from '../../src/domain/result.ts';
import type { Task } from '../../src/domain/task.ts';
import type { RunStore } from '../../src/runs/run-store.ts';
import type { Trace } from '../../src/runs/trace.ts';
import type { Repository } from '../code/git/repository.ts';

/** What a report is derived from. */
export interface ReportedRun {
  task: Task;
  repository: Repository;
  trace: Trace;
  services: { store: RunStore };
}

/** Why the work stopped. A proven patch in the trace makes the outcome `fixed` all the same, unless it was cancelled. */
export interface Ending {
  outcome: Exclude<Outcome, 'fixed'>;
  /** Plain text, which may quote the repository or the model. */
  reason: string;
  /** Replaces the outcome's usual advice. */
  advice?: string;
  output?: string;
}
