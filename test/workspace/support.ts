import { onTestFinished } from 'vitest';

/** Opens a workspace that closes when the test ends. */
export async function open(environment, revision) {
  const workspace = await environment.open(revision);
  onTestFinished(() => workspace.close());
  return workspace;
}

/** Runs a script as a step, and returns its output. It must succeed. */
export async function sh(workspace, run) {
  const result = await workspace.runStep({ phase: 'check', run, cwd: '.', env: {} }, { timeoutMs: 120_000 });
  if (result.exitCode !== 0) throw new Error(`${run} failed: ${result.output}`);
  return result.output.trim();
}

/** Runs the plan's build and check steps, and returns the result of the last that ran. */
export async function check(workspace) {
  let result;
  for (const step of workspace.environment.plan.steps.filter(({ phase }) => phase !== 'install')) {
    result = await workspace.runStep(step, { timeoutMs: 120_000 });
    if (result.exitCode !== 0) break;
  }
  return result;
}
