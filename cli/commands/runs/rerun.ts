import type { Command } from 'commander';
import { UsageError } from '../../../src/domain/errors.ts';
import { checkpointFor } from '../../../worker/agent/branch.ts';
import { addRunOptions, type RunOptions, repairAndReport } from '../../local-run.ts';
import { openRunStore } from '../../settings/store.ts';
import { findRun, reopenTask } from './find.ts';

interface RerunOptions extends RunOptions {
  from?: string;
  guidance?: string;
  repo?: string;
}

export function defineRerun(runs: Command): void {
  const command = runs
    .command('rerun <id>')
    .description('branch off a run, by default just before the step that went wrong')
    .option('--from <event>', 'restore the checkpoint before this event')
    .option('--guidance <text>', 'what the agent should do differently')
    .option('--repo <dir>', "a clone that has the run's commit");
  addRunOptions(command).action(async (name: string, options: RerunOptions) => {
    const { runId, events, started } = await findRun(openRunStore(), name);
    if (options.from !== undefined && !checkpointFor(events, options.from)) {
      throw new UsageError(
        `Run ${runId} has no checkpoint for ${options.from}.`,
        `\`agent-fix runs show ${runId}\` lists its events.`,
      );
    }
    if (options.apply && options.repo === undefined && !started.task.trusted) {
      throw new UsageError(
        `Run ${runId} was imported or comes from a fork, so it does not choose the folder for --apply.`,
        'Give --repo the clone to write to.',
      );
    }
    const local = await reopenTask(started, options.repo);
    const rerun = { runId, fromEvent: options.from, guidance: options.guidance };
    await repairAndReport({ ...local, task: { ...local.task, requested: true, rerun } }, options);
  });
}
