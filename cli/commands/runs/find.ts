import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { tightenLimits } from '../../../src/domain/config.ts';
import { UsageError } from '../../../src/domain/errors.ts';
import { type EventOf, lastEvent, type TraceEvent } from '../../../src/domain/events.ts';
import type { RunStore } from '../../../src/runs/run-store.ts';
import { openRepository } from '../../../worker/code/git/open.ts';
import type { Repository } from '../../../worker/code/git/repository.ts';
import { hasCommit } from '../../../worker/code/git/submodules.ts';
import { loadConfig } from '../../../worker/replay/workflow/load-config.ts';
import type { LocalTask } from '../../check-options.ts';
import { type LocalRepository, openLocalRepository } from '../../local-repository.ts';
import { readGitEnv } from '../../settings/git.ts';
import { readLimits } from '../../settings/limits.ts';
import { dataFolder } from '../../settings/read.ts';

export interface FoundRun {
  runId: string;
  events: TraceEvent[];
  started: EventOf<'run.started'>;
}

/** `name` is a run's id, a start of it that only one run has, or `last`. */
export async function findTrace(store: RunStore, name: string): Promise<Omit<FoundRun, 'started'>> {
  const ids = await store.list();
  const [runId, ...others] = name === 'last' ? ids.slice(0, 1) : ids.filter((id) => id.startsWith(name));
  if (others.length > 0) throw new UsageError(`${others.length + 1} runs begin with ${name}.`, 'Give more of the id.');
  const events = runId === undefined ? null : await store.read(runId);
  if (runId === undefined || !events?.length) {
    throw new UsageError(
      `There is no run ${name}.`,
      '`agent-fix runs list` shows the runs; AGENT_FIX_DATA_DIR says where they are.',
    );
  }
  return { runId, events };
}

/** A run that got as far as its task. */
export async function findRun(store: RunStore, name: string): Promise<FoundRun> {
  const { runId, events } = await findTrace(store, name);
  const started = lastEvent(events, 'run.started');
  if (started) return { runId, events, started };
  throw new UsageError(`Run ${runId} did not begin any work.`, `\`agent-fix runs show ${runId}\` says why.`);
}

/** The bare repositories under a folder, down to `owner/name.git`. */
async function repositoriesIn(folder: string, depth = 3): Promise<string[]> {
  if (folder.endsWith('.git')) return [folder];
  const names = depth > 0 ? await readdir(folder).catch(() => []) : [];
  return (await Promise.all(names.map((name) => repositoriesIn(path.join(folder, name), depth - 1)))).flat();
}

async function cachedRepositoryWith(commit: string): Promise<Repository | null> {
  const places = await Promise.all(['local', 'cache'].map((name) => repositoriesIn(path.join(dataFolder(), name))));
  for (const gitDir of places.flat()) {
    const repository = await openRepository(gitDir, { env: readGitEnv() });
    if (await hasCommit(repository, commit)) return repository;
  }
  return null;
}

async function cloneWith(commit: string, folders: readonly string[]): Promise<LocalRepository | null> {
  for (const folder of folders) {
    const local = await openLocalRepository(folder).catch((error: unknown) => {
      if (error instanceof UsageError) return null;
      throw error;
    });
    if (local && (await hasCommit(local.repository, commit))) return local;
  }
  return null;
}

/** A past run's task, with a repository that holds its commit: `repo`, a cached one, or the run's own folder. */
export async function reopenTask(
  { task, limits: earlierLimits }: FoundRun['started'],
  repo?: string,
): Promise<LocalTask> {
  const folder = repo ?? task.localPath ?? '.';
  const cached = repo === undefined ? await cachedRepositoryWith(task.commit) : null;
  const clone = cached ? null : await cloneWith(task.commit, repo === undefined ? [folder, '.'] : [repo]);
  const repository = cached ?? clone?.repository;
  if (!repository) {
    throw new UsageError(
      `The run's commit ${task.commit} of ${task.repository} is not on this machine.`,
      'Give --repo a clone that has it.',
    );
  }
  const config = await loadConfig(repository, task.commit);
  const limits = tightenLimits(readLimits(), config.limits);
  return {
    task,
    repository,
    config,
    folder: clone?.folder ?? folder,
    limits: { ...limits, commandSeconds: earlierLimits?.commandSeconds ?? limits.commandSeconds },
  };
}
