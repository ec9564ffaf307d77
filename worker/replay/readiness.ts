import type { JobRun } from '../../src/domain/check-run.ts';
import { UsageError } from '../../src/domain/errors.ts';
import type { JobReadiness } from '../../src/domain/readiness.ts';
import { oneLine, plural } from '../../src/domain/text.ts';
import { type ControlOptions, openControl } from './control/control.ts';
import { listDependencies } from './control/dependencies.ts';
import { describeFailure, describeNoChecks } from './control/describe.ts';
import { remedyFor } from './control/hints.ts';
import { judge } from './control/judge.ts';
import { observeObstacle } from './control/obstacles.ts';
import { writeResult } from './control/results.ts';
import { isGreen, isRed } from './control/same-failure.ts';
import { setUpJob } from './control/set-up.ts';
import { SetupFailure, type Workspace } from './environment/workspace.ts';
import { triageText } from './log/triage.ts';
import { runAndKeep } from './reproduce/first-run.ts';
import type { WorkflowJob } from './workflow/plan-workflow.ts';

type Finding = Pick<JobReadiness, 'outcome' | 'reason'>;

function describePass({ steps, tests }: JobRun): string {
  const checks = steps.filter(({ phase, outcome }) => phase === 'check' && outcome === 'success');
  const passed = tests.filter(({ status }) => status === 'passed');
  return `${plural(checks.length, 'check step')} passed${passed.length > 0 ? `, with ${plural(passed.length, 'test')}` : ''}.`;
}

async function findingOf(run: JobRun, workspace: Workspace, options: ControlOptions): Promise<Finding> {
  const { task, timeoutMs } = options;
  if (isGreen(run)) return { outcome: 'green', reason: describePass(run) };
  if (!isRed(run)) return { outcome: 'unreplayable', reason: describeNoChecks(run, run.differences) };
  const control = await openControl(options, workspace.environment);
  if (task.goodCommit !== task.commit) {
    const judgement = await judge({ run, workspace, ci: {}, control, timeoutMs });
    if (judgement.whose === 'ours') return { outcome: 'unreplayable', reason: judgement.reason };
    return { outcome: 'red', reason: describeFailure(run, judgement.tests) };
  }
  await control?.adopt(run, workspace);
  const then = await control?.onItsDay(run);
  if (then && isGreen(then)) {
    const drift = `It passes with the dependencies of ${control?.date.slice(0, 10)}, so a newer release breaks it.`;
    return { outcome: 'red', reason: `${describeFailure(run)} ${drift}` };
  }
  const remedy = (await observeObstacle(run, workspace, timeoutMs))?.text ?? remedyFor(run);
  return { outcome: 'unreplayable', reason: `${describeFailure(run)} CI passed it at this commit. ${remedy}` };
}

async function replay(
  options: ControlOptions,
): Promise<Omit<JobReadiness, 'workflow' | 'job' | 'commit' | 'durationMs'>> {
  const { task, timeoutMs } = options;
  const environment = await setUpJob(options);
  try {
    const { run, workspace } = await runAndKeep(environment, timeoutMs);
    try {
      // The next failure's control run is likely to be this one.
      await writeResult(options, task.commit, task.asOf, { run, dependencies: await listDependencies(workspace) });
      const differences = [...new Set([...environment.plan.differences, ...run.differences])];
      if (environment.job === null) {
        const reason = `The job cannot be replayed from its workflow. ${differences[0] ?? ''}`.trim();
        return { outcome: 'unreplayable', reason, differences, output: '' };
      }
      const output = isRed(run) ? triageText(run.output).excerpt : '';
      return { ...(await findingOf(run, workspace, options)), differences, output };
    } finally {
      await workspace.close();
    }
  } finally {
    await environment.dispose();
  }
}

/** Runs one job at the task's commit, with no model. Where that is its `goodCommit`, CI is known to have passed it. */
export async function checkReadiness(given: ControlOptions, { path, job, event }: WorkflowJob): Promise<JobReadiness> {
  const started = performance.now();
  const task = { ...given.task, check: { kind: 'workflow' as const, path, job, event } };
  const found = await replay({ ...given, task }).catch((error: unknown) => {
    if (!(error instanceof SetupFailure || error instanceof UsageError)) throw error;
    const output = error instanceof SetupFailure ? triageText(error.output).excerpt : '';
    return { outcome: 'unreplayable' as const, reason: oneLine(error.message, 2000), differences: [], output };
  });
  return { workflow: path, job, commit: task.commit, ...found, durationMs: Math.round(performance.now() - started) };
}
