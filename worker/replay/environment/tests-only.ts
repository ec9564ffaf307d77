import type { Step } from '../../../src/domain/plan.ts';
import { oneLine } from '../../../src/domain/text.ts';
import { discoverProjects } from '../../languages/discover.ts';
import type { Project } from '../../languages/parts/project.ts';
import type { Blueprint } from './blueprint.ts';

const RUNS_TESTS = /test|spec\b|\bcov(erage)?\b|\b(tox|nox|jest|mocha|ava|verify)\b|make check/i;
const RUNS_SOMETHING_ELSE =
  /^[^\n&;]*\b(lint|eslint|format|fmt|prettier|clippy|audit|perf|bench\w*|docs?|tsd|types?|typecheck)\b[^\n&;]*$/i;
const TEST_SCRIPT = /^(npm|pnpm|yarn) (run )?test$/;

/**
 * Narrows what a workspace runs to the job's first test step, for a job that was picked for its tests. Nobody said
 * that it failed, and a linter that cannot run here would make every check fail. A run of the whole job is unchanged.
 */
export async function withTestsOnly(project: Project, blueprint: Blueprint): Promise<Blueprint> {
  const { plan } = blueprint;
  const isOther = (step: Step): boolean => step.phase === 'check' && RUNS_SOMETHING_ELSE.test(step.run.trim());
  const tests = plan.steps.find(
    (step) => step.phase === 'check' && !step.dispensable && !isOther(step) && RUNS_TESTS.test(step.run),
  );
  if (!tests) return blueprint;
  const before = plan.steps.slice(0, plan.steps.indexOf(tests)).filter((step) => !isOther(step));
  const skipped = plan.steps
    .filter((step) => step !== tests && !before.includes(step))
    .map((step) => ({ step: step.name ?? oneLine(step.run, 80), reason: 'it runs only when the whole job does' }));
  const derived = TEST_SCRIPT.test(tests.run.trim()) ? await discoverProjects(project, tests.cwd, tests.run) : [];
  const run = derived.find(({ folder }) => folder === tests.cwd)?.recipe.test ?? tests.run;
  const steps = [...before, { ...tests, run }];
  return { ...blueprint, plan: { ...plan, steps, skipped: [...plan.skipped, ...skipped] } };
}
