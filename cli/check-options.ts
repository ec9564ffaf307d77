import path from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { type Config, type Limits, tightenLimits } from '../src/domain/config.ts';
import { UsageError } from '../src/domain/errors.ts';
import type { CheckSource } from '../src/domain/plan.ts';
import type { Task } from '../src/domain/task.ts';
import { copyLfsFiles } from '../worker/code/git/lfs.ts';
import type { Repository } from '../worker/code/git/repository.ts';
import { loadConfig } from '../worker/replay/workflow/load-config.ts';
import { openLocalRepository } from './local-repository.ts';
import { readLimits } from './settings/limits.ts';

export interface CheckOptions {
  repo?: string;
  commit?: string;
  command?: string;
  workflow?: string;
  job?: string;
  event?: string;
  /** In seconds. */
  timeout?: number;
}

export interface LocalTask {
  task: Task;
  repository: Repository;
  config: Config;
  limits: Limits;
  /** The top of the work tree. */
  folder: string;
}

const MAX_TIMEOUT_SECONDS = 7 * 24 * 3600;

function parseSeconds(text: string): number {
  const seconds = Number(text);
  if (seconds > 0 && seconds <= MAX_TIMEOUT_SECONDS) return seconds;
  throw new InvalidArgumentError(`Give a number of seconds above 0 and up to ${MAX_TIMEOUT_SECONDS}.`);
}

/** The options that say which repository to work on and how to check it. */
export function addCheckOptions(command: Command): Command {
  return command
    .option('--repo <dir>', 'the git repository, at its HEAD', '.')
    .option('--commit <revision>', 'work on this commit instead of HEAD')
    .option('--command <command>', 'the shell command that fails')
    .option('--workflow <path>', 'the workflow file whose job fails')
    .option('--job <name>', "that job's name as GitHub shows it")
    .option('--event <event>', 'the event that started the workflow (default: push)')
    .option('--timeout <seconds>', 'the limit for one run of the check', parseSeconds);
}

function checkSourceOf({ command, workflow, job, event }: CheckOptions): CheckSource {
  if (command !== undefined && (workflow ?? job) !== undefined) {
    throw new UsageError('--command and --workflow both say what to run.', 'Give --command, or --workflow with --job.');
  }
  if (command?.trim() === '') throw new UsageError('--command is empty.', 'Give the command that fails.');
  if (command !== undefined) return { kind: 'command', command };
  if (workflow && job) return { kind: 'workflow', path: workflow, job, event: event ?? 'push' };
  if ((workflow ?? job) === undefined) return { kind: 'detect' };
  throw new UsageError('--workflow and --job go together.', "Give the workflow's file and the job's name.");
}

function placed(check: CheckSource, folder: string, subfolder: string): CheckSource {
  if (check.kind !== 'workflow') return subfolder === '.' ? check : { ...check, cwd: subfolder };
  return { ...check, path: path.relative(folder, path.resolve(folder, check.path)) };
}

export async function openLocalTask(options: CheckOptions): Promise<LocalTask> {
  const check = checkSourceOf(options);
  const { repository, commit, name, folder, subfolder, commonDir } = await openLocalRepository(
    options.repo ?? '.',
    options.commit,
  );
  const config = await loadConfig(repository, commit);
  await copyLfsFiles(repository, commonDir, commit, config.setup.lfs);
  const limits = tightenLimits(readLimits(), config.limits);
  return {
    task: { repository: name, commit, trusted: true, check: placed(check, folder, subfolder), requested: true },
    repository,
    config,
    limits: { ...limits, commandSeconds: options.timeout ?? limits.commandSeconds },
    folder,
  };
}
