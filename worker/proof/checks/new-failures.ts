import { failuresOf, type TestResult } from '../../../src/domain/check-run.ts';
import { complaintsIn, needsOutsideWorld } from '../failure-text.ts';
import { type Finding, namesOf, note, refuse, review } from '../findings.ts';
import { isRed, statesIn, type Trial } from '../trial.ts';

const RETRIES = 2;
const TRIES_AT_BASE = 3;

export interface NewFailures {
  findings: Finding[];
  /** Tests that the base's run never reached, and that fail there too. */
  inherited: TestResult[];
}

async function failingEveryRetry({ lab, patch }: Trial, tests: TestResult[]): Promise<TestResult[]> {
  let failing = tests;
  for (let round = 0; round < RETRIES && failing.length > 0; round++) {
    const state = statesIn(await lab.run({ phase: 'retry', side: 'patched', tree: patch.tree, only: failing }));
    failing = failing.filter((test) => state(test) !== 'passed');
  }
  return failing;
}

async function failingAtBase({ lab, patch }: Trial, tests: readonly TestResult[]): Promise<TestResult[]> {
  const found: TestResult[] = [];
  let open = tests;
  for (let round = 0; round < TRIES_AT_BASE && open.length > 0; round++) {
    const run = await lab.run({ phase: 'retry at the base', side: 'base', tree: patch.base, only: open });
    const failures = new Map(failuresOf(run).map((failure) => [failure.id, complaintsIn(failure.message ?? '')[0]]));
    const state = statesIn(run);
    found.push(
      ...open.filter(({ id, message = '' }) => failures.has(id) && failures.get(id) === complaintsIn(message)[0]),
    );
    open = open.filter((test) => state(test) === 'passed');
  }
  return found;
}

/** These passed alone. Either they are flaky, or the patch makes an earlier test spoil them. */
async function judgeUnsteady({ lab, patch }: Trial, tests: readonly TestResult[]): Promise<Finding[]> {
  if (tests.length === 0) return [];
  const state = statesIn(await lab.run({ phase: 'after, again', side: 'patched', tree: patch.tree }));
  const again = tests.filter((test) => isRed(state(test)));
  if (again.length === 0)
    return [note(`Failed once with the patch and passed when run again, so taken for flaky: ${namesOf(tests)}.`)];
  return [
    review(
      `With the patch, ${namesOf(again)} failed in two runs of the whole check but passed alone. Look for state shared between tests.`,
    ),
  ];
}

/** Blames a failure on the patch only when it comes back on a retry and the base does not have it. */
export async function checkNewFailures(trial: Trial): Promise<NewFailures> {
  const stateBefore = statesIn(trial.before);
  const fresh = failuresOf(trial.after).filter((test) => !isRed(stateBefore(test)));
  const steady = await failingEveryRetry(trial, fresh);
  const atBase = await failingAtBase(trial, steady);
  const blamed = steady.filter((test) => !atBase.includes(test));
  const broken = blamed.filter((test) => stateBefore(test) === 'passed');
  const cannotRun = blamed.filter((test) => !broken.includes(test) && needsOutsideWorld(test));
  const others = blamed.filter((test) => !broken.includes(test) && !cannotRun.includes(test));
  const flaky = atBase.filter((test) => stateBefore(test) === 'passed');

  const findings: Finding[] = [];
  if (broken.length > 0)
    findings.push(refuse(`The patch breaks what passed before: ${namesOf(broken)}. Keep that behaviour.`));
  if (others.length > 0) findings.push(refuse(`With the patch, these fail or do not load: ${namesOf(others)}.`));
  if (cannotRun.length > 0)
    findings.push(
      review(
        `These need a network, rights or a program that the sandbox lacks: ${namesOf(cannotRun)}. Run them yourself.`,
      ),
    );
  if (flaky.length > 0) findings.push(note(`Flaky at the base too, so not blamed on the patch: ${namesOf(flaky)}.`));
  if (blamed.length === 0)
    findings.push(
      ...(await judgeUnsteady(
        trial,
        fresh.filter((test) => !steady.includes(test)),
      )),
    );
  return { findings, inherited: atBase.filter((test) => !flaky.includes(test)) };
}
