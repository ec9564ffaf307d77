import { type CheckRun, neededRegistries, type TestResult } from '../../../src/domain/check-run.ts';
import type { Repository } from '../../code/git/repository.ts';
import { runCheck } from '../../observe/runners/run-check.ts';
import { isRed, sameFailure } from '../control/same-failure.ts';
import { type Environment, SetupFailure } from '../environment/workspace.ts';
import { failingAmong } from './targets.ts';

const BUDGET_MS = 5 * 60_000;

/** `absent`: the tests ran, and the failing ones are not among them. */
type Judgement = 'good' | 'bad' | 'absent' | 'unknown';

export interface Failure {
  run: CheckRun;
  targets: readonly TestResult[];
  /** The targets fail only together with the other tests. */
  passAlone: boolean;
}

function judgeRun(run: CheckRun, { run: failed, targets }: Failure): Judgement {
  const tests = targets.filter((test) => test.status === 'failed');
  if (tests.length === 0) {
    if (!isRed(run)) return 'good';
    return sameFailure(run, failed) ? 'bad' : 'unknown';
  }
  if (failingAmong(tests, run).length > 0) return 'bad';
  if (run.tests.some(({ id, status }) => status === 'passed' && tests.some((test) => test.id === id))) return 'good';
  return isRed(run) ? 'unknown' : 'absent';
}

async function judge(
  environment: Environment,
  revision: string,
  failure: Failure,
  timeoutMs: number,
): Promise<Judgement> {
  const workspace = await environment.open(revision).catch((error: unknown) => {
    if (error instanceof SetupFailure) return null;
    throw error;
  });
  if (!workspace) return 'unknown';
  try {
    const options = { timeoutMs, registries: neededRegistries(failure.run) };
    const only = failure.passAlone ? [] : failure.targets.filter((test) => test.status === 'failed');
    const judgement = judgeRun(await runCheck(workspace, { ...options, only }), failure);
    if (judgement !== 'unknown' || only.length === 0) return judgement;
    // A runner fails when it is given a file that does not exist yet, which the whole check does not.
    return judgeRun(await runCheck(workspace, options), failure);
  } finally {
    await workspace.close();
  }
}

/** An older commit with today's files of the failing tests. */
async function withTests({ repository, commit }: Environment, revision: string, failure: Failure): Promise<string> {
  const files: Record<string, string | null> = {};
  for (const { file } of failure.targets) if (file) files[file] ??= await repository.readFile(commit, file);
  return repository.withFiles(revision, files);
}

/** The commits that may still be the culprit, the most telling first. Git knows how to halve a history with merges. */
async function suspects(repository: Repository, bad: string, good: readonly string[]): Promise<string[]> {
  const listing = await repository.git(['rev-list', '--bisect-all', bad, '--not', ...good, '--']);
  return listing.toString().match(/^[0-9a-f]+/gm) ?? [];
}

/**
 * The first commit with the failure: `older` when `start` has it too, and null when the history does not show one in
 * time. `atGood` is a run at `start`, if there has been one.
 */
export async function bisect(
  environment: Environment,
  start: string,
  failure: Failure,
  timeoutMs: number,
  atGood?: CheckRun,
): Promise<{ culprit: string } | 'older' | null> {
  const { repository } = environment;
  const deadline = Date.now() + BUDGET_MS;
  const judgeAt = (revision: string): Promise<Judgement> => judge(environment, revision, failure, timeoutMs);
  const judgeWithTests = async (commit: string): Promise<Judgement> =>
    judgeAt(await withTests(environment, commit, failure));

  const atStart = atGood ? judgeRun(atGood, failure) : await judgeAt(start);
  if (atStart === 'bad') return 'older';
  // A test that is newer than the fault is carried back. If it never passed, the commit that added it is to blame.
  const carryTests = atStart === 'absent' && (await judgeWithTests(start)) === 'good';

  const good = [start];
  const skipped = new Set<string>();
  let sawGood = atStart !== 'unknown';
  let bad = environment.commit;
  for (;;) {
    const left = await suspects(repository, bad, good);
    if (left.length === 1) return sawGood ? { culprit: bad } : null;
    const next = left.find((commit) => commit !== bad && !skipped.has(commit));
    if (!next || Date.now() > deadline) return null;
    let judgement = await judgeAt(next);
    if (judgement === 'absent') judgement = carryTests ? await judgeWithTests(next) : 'good';
    if (judgement === 'bad') bad = next;
    else if (judgement === 'good') good.push(next);
    else skipped.add(next);
    sawGood ||= judgement === 'good';
  }
}
