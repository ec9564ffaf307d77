import type { CheckRun } from '../../../src/domain/check-run.ts';
import { runCheck } from '../../observe/runners/run-check.ts';
import { SetupFailure } from '../environment/workspace.ts';
import { type SetUpOptions, setUpJob } from './set-up.ts';

export interface ControlOptions extends SetUpOptions {
  timeoutMs: number;
}

/** The task's job at its `goodCommit`, where CI passed it. Null when there is no such commit or no such job there. */
export async function controlRun(options: ControlOptions): Promise<CheckRun | null> {
  const { task, timeoutMs } = options;
  if (task.goodCommit === undefined) return null;
  try {
    const environment = await setUpJob({ ...options, task: { ...task, commit: task.goodCommit, triage: undefined } });
    const workspace = await environment.open();
    return await runCheck(workspace, { timeoutMs, registries: true }).finally(async () => {
      await workspace.close();
      await environment.dispose();
    });
  } catch (error) {
    if (error instanceof SetupFailure) return null;
    throw error;
  }
}
