import type { JobRun } from '../../../src/domain/check-run.ts';
import type { Recipe } from '../../../src/domain/recipe.ts';
import { listSome } from '../../../src/domain/text.ts';
import type { ControlOptions } from '../../replay/control/control.ts';
import { describeFailure, describeNoChecks, nameOf, namesOf, someOf } from '../../replay/control/describe.ts';
import { describeCi } from '../../replay/control/judge.ts';
import { compareWithCi } from '../../replay/control/likeness.ts';
import { isGreen, isRed, isSameStep } from '../../replay/control/same-failure.ts';
import { setUpJob } from '../../replay/control/set-up.ts';
import { SetupFailure } from '../../replay/environment/workspace.ts';
import { triageText } from '../../replay/log/triage.ts';
import { changedByRecipe, type Footprint, footprintOf } from './footprint.ts';

/** A run of the job at one commit, and what it left in the checkout. */
export interface Observation {
  run: JobRun;
  footprint: Footprint;
}

export interface Bench {
  options: ControlOptions;
  goodCommit: string;
  /** The green commit with no recipe, run past its failed steps. Null when it cannot be set up at all. */
  baseline: Observation | null;
}

export function optionsAt(options: ControlOptions, commit: string, recipe: Recipe | null): ControlOptions {
  return { ...options, task: { ...options.task, commit }, recipe };
}

export async function observe(options: ControlOptions, keepGoing = false): Promise<Observation> {
  const { task, timeoutMs } = options;
  const environment = await setUpJob(options);
  let footprint: Footprint = new Map();
  try {
    const run = await environment.runJob(task.commit, {
      timeoutMs,
      keepGoing,
      async after(workspace) {
        footprint = await footprintOf(workspace, task.commit);
      },
    });
    return { run, footprint };
  } finally {
    await environment.dispose();
  }
}

export function showFailure(run: JobRun): string {
  if (!isRed(run)) return describeNoChecks(run, run.differences);
  return `${describeFailure(run)}\n$ ${run.command}\n${triageText(run.output).excerpt}`;
}

/** Whatever ran without the recipe, or a part of it, has to run and pass with it. */
function whatIsLost(run: JobRun, before: JobRun): string | null {
  const passed = run.tests.filter(({ status }) => status === 'passed');
  const ids = new Set(passed.map(({ id }) => id));
  const lost = before.tests.filter(({ id, status, file }) => {
    if (status === 'unloadable') return !passed.some((test) => file === undefined || test.file === file);
    return status !== 'skipped' && !ids.has(id);
  });
  if (lost.length > 0) return `These tests no longer run and pass: ${someOf(namesOf(lost))}.`;
  const checks = before.steps.filter(({ phase, outcome }) => phase === 'check' && /^(success|failure)$/.test(outcome));
  const skipped = checks.find((step) =>
    run.steps.some((one) => one.outcome === 'skipped' && isSameStep(one, step) && step.outcome === 'failure'),
  );
  return skipped ? `It makes the job skip ${nameOf(skipped)}.` : null;
}

async function objectionAtGood({ options, goodCommit, baseline }: Bench, recipe: Recipe): Promise<string | null> {
  const { run, footprint } = await observe(optionsAt(options, goodCommit, recipe));
  const changed = changedByRecipe(footprint, baseline?.footprint ?? new Map());
  if (changed.length > 0) return `It changes the repository's files: ${listSome(changed)}.`;
  if (!isGreen(run)) return `The job is still not green at the green commit. ${showFailure(run)}`;
  const lost = baseline && whatIsLost(run, baseline.run);
  if (lost) return lost;
  if (run.runners.length > 0 && !run.tests.some(({ status }) => status === 'passed')) return 'No test ran and passed.';
  if (Object.keys(recipe.env).length === 0) return null;
  // The tests may only be in reach thanks to the rest of the recipe, and a variable can deselect them.
  const { packages, toolchains, services, beforeInstall, afterInstall } = recipe;
  const isOnlyEnv = [packages, Object.keys(toolchains), services, beforeInstall, afterInstall].flat().length === 0;
  if (isOnlyEnv) return null;
  return whatIsLost(run, (await observe(optionsAt(options, goodCommit, { ...recipe, env: {} }), true)).run);
}

async function objectionAtBad({ options, goodCommit }: Bench, recipe: Recipe): Promise<string | null> {
  const { task } = options;
  // A bug report comes with no failure to show.
  if (task.issue !== undefined || (task.commit === goodCommit && !task.triage)) return null;
  const { run } = await observe({ ...options, recipe });
  if (!isRed(run)) return "The job then passes at the commit that failed in CI, so the recipe hides CI's failure.";
  const likeness = compareWithCi(run, task);
  if (likeness === 'same' || likeness === 'partly' || likeness === 'unknown') return null;
  return `The failing commit does not fail as in CI. ${describeCi(run, task, likeness)} ${showFailure(run)}`;
}

/** Why a recipe does not count, or null when it does. The model's own word plays no part. */
export async function objectionTo(recipe: Recipe, bench: Bench): Promise<string | null> {
  if ([...recipe.beforeInstall, ...recipe.afterInstall].some((command) => command.includes('GITHUB_ENV'))) {
    return 'Variables belong under env, where a maintainer sees them.';
  }
  try {
    return (await objectionAtGood(bench, recipe)) ?? (await objectionAtBad(bench, recipe));
  } catch (error) {
    if (!(error instanceof SetupFailure)) throw error;
    return `${error.message}\n${triageText(error.output).excerpt}`;
  }
}
