import { failuresOf, type TestResult } from '../../../src/domain/check-run.ts';
import { failAlike } from '../failure-text.ts';
import { testEdits } from '../patch/edits.ts';
import { namesOf, type Remark, refuse, review } from '../remarks.ts';
import { isFailing, passed, statesIn } from '../results.ts';
import type { Trial } from '../trial.ts';
import { refusedAHost } from './excuses.ts';

const RETRIES = 2;
const TRIES_AT_BASE = 3;

export interface NewFailures {
  remarks: Remark[];
  /** Tests that the base's run never reached, and that do not pass there either. */
  inherited: TestResult[];
}

async function failingEveryRetry({ executor, patch }: Trial, tests: TestResult[]): Promise<TestResult[]> {
  let failing = tests;
  for (let round = 0; round < RETRIES && failing.length > 0; round++) {
    const state = statesIn(await executor.check({ phase: 'retry', side: 'patched', tree: patch.tree, only: failing }));
    failing = failing.filter((test) => state(test) !== 'passed');
  }
  return failing;
}

/** The tests that fail at the base too, or that its own failure keeps from running there at all. */
async function failingAtBase({ executor, patch, before }: Trial, tests: readonly TestResult[]): Promise<TestResult[]> {
  const written = testEdits(patch.edits).map(({ path }) => path);
  const isOld = ({ file }: TestResult): boolean =>
    file === undefined ? written.length === 0 : !written.includes(file);
  const found: TestResult[] = [];
  let open = tests;
  for (let round = 0; round < TRIES_AT_BASE && open.length > 0; round++) {
    const run = await executor.check({ phase: 'retry at the base', side: 'base', tree: patch.base, only: open });
    const state = statesIn(run);
    found.push(...open.filter((test) => failuresOf(run).some((old) => old.id === test.id && failAlike(old, test))));
    const isBlocked = !passed(before) && !passed(run) && run.tests.every(({ status }) => status === 'unloadable');
    if (isBlocked) return [...found, ...open.filter((test) => state(test) === 'absent' && isOld(test))];
    open = open.filter((test) => state(test) === 'passed');
  }
  return found;
}

/** Blames a failure on the patch only when it comes back on a retry and the base does not have it. */
export async function checkNewFailures(trial: Trial): Promise<NewFailures> {
  const stateBefore = statesIn(trial.before);
  const fresh = failuresOf(trial.after).filter((test) => !isFailing(stateBefore(test)));
  const steady = await failingEveryRetry(trial, fresh);
  const atBase = await failingAtBase(trial, steady);
  const blamed = steady.filter((test) => !atBase.includes(test));
  const broken = blamed.filter((test) => stateBefore(test) === 'passed');
  const added = blamed.filter((test) => !broken.includes(test));
  const cutOff = await refusedAHost(trial, added, 'patched');
  const others = added.filter((test) => !cutOff.includes(test));
  const flaky = atBase.filter((test) => stateBefore(test) === 'passed');

  const remarks: Remark[] = [];
  if (broken.length > 0)
    remarks.push(refuse(`The patch breaks what passed before: ${namesOf(broken)}. Keep that behaviour.`));
  if (others.length > 0) remarks.push(refuse(`With the patch, these fail or do not load: ${namesOf(others)}.`));
  if (cutOff.length > 0)
    remarks.push(review(`These fail here, where they are refused a host: ${namesOf(cutOff)}. Run them yourself.`));
  return { remarks, inherited: atBase.filter((test) => !flaky.includes(test)) };
}
