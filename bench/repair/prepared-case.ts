import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Config } from '../../src/domain/config.ts';
import { UsageError } from '../../src/domain/errors.ts';
import type { Task } from '../../src/domain/task.ts';
import type { Models } from '../../worker/agent/models/model.ts';
import type { Repository } from '../../worker/code/git/repository.ts';
import type { Services } from '../../worker/pipeline/services.ts';
import { prepareEnvironment } from '../../worker/replay/environment/prepare.ts';
import type { Environment } from '../../worker/replay/environment/workspace.ts';
import { triageText } from '../../worker/replay/log/triage.ts';
import type { BugCase, RedRunCase } from './cases.ts';
import { commitOnto, cutHistory, findClone, upstreamFix, upstreamTests } from './checkout.ts';
import { type Grade, grade } from './grade.ts';

export interface Bench {
  services: Services & { models: Models };
  config: Config;
  /** For a bug, `issue` shows the agent the report alone, and `ci` the failing upstream tests alone. */
  mode: 'issue' | 'ci';
  solver: 'agent-fix' | 'mini-swe-agent';
  reposFolder: string;
  outFolder: string;
}

export interface PreparedCase {
  repository: Repository;
  task: Task;
  config: Config;
  /** What the red run printed. An issue has none. */
  log?: string;
  gradeTree(tree: string): Promise<Grade>;
}

type Subject = Pick<PreparedCase, 'repository' | 'task' | 'config'>;

async function inEnvironment<T>(
  subject: Subject,
  { services }: Bench,
  use: (environment: Environment, timeoutMs: number) => Promise<T>,
): Promise<T> {
  const environment = await prepareEnvironment({ ...services, ...subject });
  return use(environment, services.limits.commandSeconds * 1000).finally(() => environment.dispose());
}

/** CI's own logs expire, so a run of the job stands in. It is kept for a case that is resumed. */
async function redLog(id: string, subject: Subject, bench: Bench): Promise<string> {
  const file = path.join(bench.outFolder, id, 'red.log');
  if (!existsSync(file)) {
    const run = await inEnvironment(subject, bench, (job, timeoutMs) => job.runJob(job.commit, { timeoutMs }));
    if (run.exitCode === 0) throw new UsageError(`${id} is not red here.`, 'Name the leg that fails, or leave it out.');
    await writeFile(file, run.output);
  }
  return readFile(file, 'utf8');
}

async function prepareBug(bug: BugCase, clone: string, repository: Repository, bench: Bench): Promise<PreparedCase> {
  const isIssue = bench.mode === 'issue';
  const tests = await upstreamTests(bug, clone, repository);
  const shown = Object.fromEntries(Object.entries(tests).filter(([file]) => !bug.hiddenFiles.includes(file)));
  const task: Task = {
    repository: bug.repo,
    commit: isIssue ? bug.baseCommit : await commitOnto(repository, bug.baseCommit, shown),
    issue: isIssue ? bug.report : undefined,
    check: bug.command ? { kind: 'command', command: bug.command } : { kind: 'detect' },
    trusted: true,
    requested: true,
  };
  const subject = { repository, task, config: { ...bench.config, setup: bug.setup ?? bench.config.setup } };

  async function gradeTree(tree: string): Promise<Grade> {
    const fixed = await upstreamFix(bug, clone, repository);
    const trees = {
      upstream: fixed && (await repository.withFiles(fixed, tests)),
      before: await repository.withFiles(task.commit, tests),
      after: await repository.withFiles(tree, tests),
    };
    return inEnvironment(subject, bench, (environment, timeoutMs) => grade(bug, environment, trees, timeoutMs));
  }

  if (isIssue) return { ...subject, gradeTree };
  // A red run's log names its failing tests, which tells them from those that fail only on this machine.
  const failingTests = bug.failToPass;
  const triage = failingTests.length > 0 ? { ...triageText(''), kind: 'test' as const, failingTests } : undefined;
  return { ...subject, task: { ...task, triage }, log: await redLog(bug.id, subject, bench), gradeTree };
}

async function prepareRedRun(red: RedRunCase, repository: Repository, bench: Bench): Promise<PreparedCase> {
  const { id, repo, baseCommit, check, asOf } = red;
  const task: Task = { repository: repo, commit: baseCommit, check, asOf, trusted: true, requested: true };
  const subject = { repository, task, config: bench.config };
  const log = await redLog(id, subject, bench);

  async function gradeTree(tree: string): Promise<Grade> {
    const run = await inEnvironment(subject, bench, (job, timeoutMs) => job.runJob(tree, { timeoutMs }));
    return { solved: run.exitCode === 0, failing: run.failedStep ? [run.failedStep.name] : [] };
  }

  return { ...subject, task: { ...task, triage: triageText(log) }, log, gradeTree };
}

export async function prepareCase(given: BugCase | RedRunCase, bench: Bench): Promise<PreparedCase> {
  const clone = findClone(bench.reposFolder, given.repo);
  const repository = await cutHistory(clone, given.baseCommit, path.join(bench.outFolder, given.id, 'repository.git'));
  return 'check' in given ? prepareRedRun(given, repository, bench) : prepareBug(given, clone, repository, bench);
}
