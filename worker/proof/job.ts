import type { CheckRun } from '../../src/domain/check-run.ts';
import type { Proof } from '../../src/domain/proof.ts';
import type { Environment } from '../replay/environment/workspace.ts';
import { findObstacle } from './checks/commands.ts';
import type { Evidence } from './evidence.ts';
import type { Executor } from './executor.ts';
import { Locator } from './locate.ts';
import { note, type Remark, review } from './remarks.ts';
import { passed, statesIn } from './results.ts';
import type { GoodCommit, Trial } from './trial.ts';

/** One CI job, set up at the base. */
export interface Job {
  environment: Environment;
  control?: GoodCommit;
}

const MOST_OBSTACLES = 3;
const MOST_LISTED_TESTS = 200;

/** The control run is made when first needed, and logged then. */
function logged(control: GoodCommit, executor: Executor): GoodCommit {
  let made: Promise<CheckRun | null> | undefined;
  async function make(): Promise<CheckRun | null> {
    const run = await control.run();
    if (run) executor.record({ phase: 'control', side: 'base', subject: control.commit.slice(0, 12) }, run);
    return run;
  }
  return { commit: control.commit, run: () => (made ??= make()) };
}

/** Starts from the job's two whole runs, and steps over any command that keeps the tests from running on both sides. */
export async function startTrial(given: Omit<Trial, 'locator' | 'obstacles'>): Promise<Trial> {
  const { patch, executor, control, reported } = given;
  let trial: Trial = {
    ...given,
    locator: new Locator(patch.repository),
    obstacles: [],
    control: control && logged(control, executor),
  };
  // Where CI named no test, that command is the very failure to fix.
  while ((!reported || reported.failingTests.length > 0) && trial.obstacles.length < MOST_OBSTACLES) {
    const found = await findObstacle(trial);
    if (!found) break;
    executor.checkSteps = found.steps;
    trial = {
      ...trial,
      obstacles: [...trial.obstacles, found.obstacle],
      before: await executor.check({ phase: 'rest of the job at the base', side: 'base', tree: patch.base }),
      after: await executor.check({ phase: 'rest of the job', side: 'patched', tree: patch.tree }),
    };
  }
  return trial;
}

/** The targets, and every other test whose result changed. */
export function changedTests({ before, after }: Trial, { targets }: Evidence): Proof['tests'] {
  const [stateBefore, stateAfter] = [statesIn(before), statesIn(after)];
  const targetIds = new Set(targets.map(({ test }) => test.id));
  const others = [...new Map([...before.tests, ...after.tests].map((test) => [test.id, test])).values()]
    .filter((test) => !targetIds.has(test.id) && stateBefore(test) !== stateAfter(test))
    .map((test) => ({ name: test.name, target: false, before: stateBefore(test), after: stateAfter(test) }));
  const fixed = targets.map(({ test, failure }) => ({
    name: test.name,
    target: true,
    before: failure.status,
    after: test.status,
  }));
  // Tests that the base's run merely did not reach have not changed.
  const isNews = ({ before: old, after: now }: (typeof others)[number]): boolean =>
    before.tests.length > 0 || old !== 'absent' || now !== 'passed';
  return [...fixed, ...others.filter(isNews)].slice(0, MOST_LISTED_TESTS);
}

/** A step that could not be replayed shows nothing. That matters where the patch is what kept it from running. */
export function stepsNotRun(before: CheckRun | undefined, after: CheckRun): Remark[] {
  return (after.steps ?? []).flatMap(({ name, outcome, obstacle, continueOnError }) => {
    const failedBefore = before?.steps?.some((step) => step.name === name && step.outcome === 'failure');
    const why = obstacle ? `: ${obstacle.replace(/\.$/, '')}` : '';
    if (failedBefore && passed(after) && (outcome === 'skipped' || outcome === 'unreplayable')) {
      return [review(`The step "${name}" failed without the patch, and did not run with it${why}.`)];
    }
    if (outcome === 'failure' && continueOnError)
      return [note(`The step "${name}" failed, and the job went on${why}.`)];
    return outcome === 'unreplayable' ? [note(`The step "${name}" could not be replayed${why}.`)] : [];
  });
}

export function limitsOf({ before, after }: Trial): Remark[] {
  const notes = stepsNotRun(before, after);
  if (after.runners.length === 0) {
    notes.push(
      note('The check gives no report test by test, so only its exit status is known. This is a weaker proof.'),
    );
  } else if (before.runners.length === 0) {
    notes.push(note("No test ran at the base, so the patch's results could not be compared test by test."));
  }
  if (after.network.refused.length > 0) {
    notes.push(note(`The check was refused access to ${after.network.refused.join(', ')}.`));
  }
  return notes;
}
