import { createReadStream } from 'node:fs';
import path from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { z } from 'zod';
import { type Config, type Limits, tightenLimits } from '../src/domain/config.ts';
import { UsageError } from '../src/domain/errors.ts';
import type { CheckSource } from '../src/domain/plan.ts';
import type { Task } from '../src/domain/task.ts';
import type { Triage } from '../src/domain/triage.ts';
import { copyLfsFiles } from '../worker/code/git/lfs.ts';
import type { Repository } from '../worker/code/git/repository.ts';
import { findCommit } from '../worker/code/git/trees.ts';
import type { CiSources } from '../worker/replay/environment/ci-sources.ts';
import { loadConfig } from '../worker/replay/workflow/load-config.ts';
import { openLocalRepository } from './local-repository.ts';
import { triageFile } from './log-file.ts';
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
  log?: string;
  good?: string;
  /** An ISO time. */
  asOf?: string;
}

export interface LocalTask {
  task: Task;
  repository: Repository;
  config: Config;
  limits: Limits;
  /** The top of the work tree. */
  folder: string;
  ciLog?: CiSources['ciLog'];
}

const MAX_TIMEOUT_SECONDS = 7 * 24 * 3600;

function parseSeconds(text: string): number {
  const seconds = Number(text);
  if (seconds > 0 && seconds <= MAX_TIMEOUT_SECONDS) return seconds;
  throw new InvalidArgumentError(`Give a number of seconds above 0 and up to ${MAX_TIMEOUT_SECONDS}.`);
}

/** A day stands for its end, so that what was released on it counts. */
function parseTime(text: string): string {
  if (z.iso.date().safeParse(text).success) return `${text}T23:59:59Z`;
  if (z.iso.datetime({ offset: true }).safeParse(text).success) return new Date(text).toISOString();
  throw new InvalidArgumentError('Give a day such as 2025-03-14, or a time such as 2025-03-14T09:30:00Z.');
}

/** The options that say which repository to work on and which of its jobs to run. */
export function addJobOptions(command: Command): Command {
  return command
    .option('--repo <dir>', 'the git repository, at its HEAD', '.')
    .option('--commit <revision>', 'work on this commit instead of HEAD')
    .option('--workflow <path>', 'the workflow file that holds the job')
    .option('--job <name>', "that job's name as GitHub shows it")
    .option('--event <event>', 'the event that started the workflow (default: push)')
    .option('--timeout <seconds>', 'the limit for one run of the check', parseSeconds)
    .option('--good <revision>', 'a commit at which CI was green')
    .option('--as-of <date>', 'resolve dependencies and "latest" toolchains as they were then', parseTime);
}

/** The same for a command that works on one failure. */
export function addCheckOptions(command: Command): Command {
  return addJobOptions(command)
    .option('--command <command>', 'the shell command that fails')
    .option('--log <file>', "CI's log of the failure");
}

async function goodCommitOf(repository: Repository, revision: string): Promise<string> {
  const commit = await findCommit(repository, revision);
  if (commit !== null) return commit;
  throw new UsageError(`--good ${revision} names no commit.`, 'Give a commit, tag or branch at which CI was green.');
}

async function triageOf(logFile: string): Promise<Triage> {
  const triage = await triageFile(logFile);
  if (triage.excerpt !== '') return triage;
  throw new UsageError(`The log ${logFile} is empty.`, "Give the failed job's log, or leave --log out.");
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
  const { log } = options;
  const triage = log === undefined ? undefined : await triageOf(log);
  const { repository, commit, name, folder, subfolder, commonDir } = await openLocalRepository(
    options.repo ?? '.',
    options.commit,
  );
  const config = await loadConfig(repository, commit);
  await copyLfsFiles(repository, commonDir, commit, config.setup.lfs);
  const limits = tightenLimits(readLimits(), config.limits);
  return {
    task: {
      repository: name,
      commit,
      trusted: true,
      check: placed(check, folder, subfolder),
      requested: true,
      triage,
      asOf: options.asOf,
      goodCommit: options.good === undefined ? undefined : await goodCommitOf(repository, options.good),
    },
    repository,
    config,
    limits: { ...limits, commandSeconds: options.timeout ?? limits.commandSeconds },
    folder,
    ciLog: log === undefined ? undefined : () => createReadStream(log),
  };
}
