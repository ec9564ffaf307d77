import path from 'node:path';
import { showProgress } from '../../cli/local-run.ts';
import type { Config } from '../../src/domain/config.ts';
import { UsageError } from '../../src/domain/errors.ts';
import { lastEvent } from '../../src/domain/events.ts';
import type { RepairResult } from '../../src/domain/result.ts';
import type { Task } from '../../src/domain/task.ts';
import type { Triage } from '../../src/domain/triage.ts';
import { readBundle } from '../../src/runs/bundles/import.ts';
import { createFolderStore } from '../../src/runs/folder-store.ts';
import { newRunId } from '../../src/runs/run-id.ts';
import { openTrace } from '../../src/runs/trace.ts';
import type { Repository } from '../../worker/code/git/repository.ts';
import { repair } from '../../worker/pipeline/repair.ts';
import type { Services } from '../../worker/pipeline/services.ts';
import { prepareEnvironment } from '../../worker/replay/environment/prepare.ts';
import { triageText } from '../../worker/replay/log/triage.ts';
import type { BugCase } from './cases.ts';
import { commitOnto, cutHistory, findClone, upstreamFix, upstreamTests } from './checkout.ts';
import { type Grade, grade } from './grade.ts';
import type { Row } from './results.ts';

export interface Bench {
  services: Services;
  config: Config;
  /** `issue` shows the agent the report alone; `ci` shows it the failing upstream tests alone. */
  mode: 'issue' | 'ci';
  reposFolder: string;
  outFolder: string;
}

export interface PreparedCase {
  repository: Repository;
  task: Task;
  gradePatch(patch: string): Promise<Grade>;
}

/** A red run's log names its failing tests, which tells them from those that fail only on this machine. */
function logNaming(failingTests: string[]): Triage | undefined {
  return failingTests.length > 0 ? { ...triageText(''), kind: 'test', failingTests } : undefined;
}

export async function prepareCase(
  bug: BugCase,
  { services, config, mode, reposFolder, outFolder }: Bench,
): Promise<PreparedCase> {
  const clone = findClone(reposFolder, bug.repo);
  const repository = await cutHistory(clone, bug.baseCommit, path.join(outFolder, bug.id, 'repository.git'));
  const tests = await upstreamTests(bug, clone, repository);
  const shown = Object.fromEntries(Object.entries(tests).filter(([file]) => !bug.hiddenFiles.includes(file)));
  const task: Task = {
    repository: bug.repo,
    commit: mode === 'ci' ? await commitOnto(repository, bug.baseCommit, shown) : bug.baseCommit,
    issue: mode === 'issue' ? bug.report : undefined,
    triage: mode === 'ci' ? logNaming(bug.failToPass) : undefined,
    check: bug.command ? { kind: 'command', command: bug.command } : { kind: 'detect' },
    trusted: true,
    requested: true,
  };

  async function gradePatch(patch: string): Promise<Grade> {
    const applied = await repository.applyPatch(task.commit, patch);
    if (patch === '' || 'error' in applied) return { solved: false, failing: bug.failToPass };
    const fixed = await upstreamFix(bug, clone, repository);
    const trees = {
      upstream: fixed && (await repository.withFiles(fixed, tests)),
      before: await repository.withFiles(task.commit, tests),
      after: await repository.withFiles(applied.tree, tests),
    };
    const environment = await prepareEnvironment({ driver: services.driver, repository, task, config });
    return grade(bug, environment, trees, services.limits.commandSeconds * 1000).finally(() => environment.dispose());
  }

  return { repository, task, gradePatch };
}

/** Each case has a store of its own: no case gets hints from another, and an interrupted one goes on where it was. */
async function repairOnce(
  id: string,
  task: Task,
  repository: Repository,
  bench: Bench,
): Promise<RepairResult & { seconds: number }> {
  const store = createFolderStore(path.join(bench.outFolder, id, 'runs'));
  const [runId = newRunId()] = await store.list();
  const trace = await openTrace(store, runId, showProgress);
  const result = await repair({ task, repository, config: bench.config, trace }, { ...bench.services, store });
  const [first, last] = [trace.events[0], trace.events.at(-1)].map((event) => Date.parse(event?.time ?? ''));
  return { ...result, seconds: Math.round((Number(last) - Number(first)) / 1000) };
}

export async function runBug(bug: BugCase, bench: Bench): Promise<Row> {
  const { repository, task, gradePatch } = await prepareCase(bug, bench);
  const { outcome, verdict, usage, seconds, patch: found } = await repairOnce(bug.id, task, repository, bench);
  const patch = outcome === 'fixed' ? found : '';
  return { id: bug.id, outcome, verdict, ...(await gradePatch(patch)), patch, usage, seconds };
}

/** An incident has no upstream tests, so it counts as solved when the proof verifies the new patch. */
export async function runIncident(id: string, file: string, bench: Bench): Promise<Row> {
  const { runId, runs } = await readBundle(file);
  const past = lastEvent(runs.find((run) => run.runId === runId)?.events ?? [], 'run.started')?.task;
  if (!past) throw new UsageError(`${file} holds no task.`, 'Export the run again.');
  const clone = findClone(bench.reposFolder, past.localPath ? path.basename(past.localPath) : past.repository);
  const repository = await cutHistory(clone, past.commit, path.join(bench.outFolder, id, 'repository.git'));
  const task = { ...past, rerun: undefined, trusted: false };
  const { outcome, verdict, patch, usage, seconds } = await repairOnce(id, task, repository, bench);
  return { id, outcome, verdict, solved: verdict === 'verified', failing: [], patch, usage, seconds };
}
