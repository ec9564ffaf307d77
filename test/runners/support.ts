import { expect, onTestFinished } from 'vitest';
import { failuresOf } from '../../src/domain/check-run.ts';
import { focusedStep } from '../../worker/observe/runners/focus.ts';
import { runCheck } from '../../worker/observe/runners/run-check.ts';
import { environmentOf } from '../support/environment.ts';

export const timeoutMs = 120_000;

export async function open(environment) {
  const workspace = await environment.open();
  onTestFinished(() => workspace.close());
  return workspace;
}

async function runIn(environment) {
  const workspace = await open(environment);
  return { workspace, run: await runCheck(workspace, { timeoutMs }) };
}

export async function check(files, command) {
  return runIn(await environmentOf(files, { command }));
}

/** Runs another check in an environment that is already set up. */
export function checkIn(shared, run) {
  const environment = {
    plan: { ...shared.plan, steps: [{ phase: 'check', run, cwd: '.', env: {} }] },
    open: async () => ({ ...(await shared.open()), environment }),
  };
  return runIn(environment);
}

export function statuses(run) {
  return Object.fromEntries(run.tests.map((test) => [test.name, test.status]));
}

/** Runs one failed test by itself in another workspace, and checks that it went to the runner directly. */
export async function expectToRunAlone({ workspace, run }, name) {
  const target = failuresOf(run).find((test) => test.name === name);
  const alone = await runCheck(await open(workspace.environment), { timeoutMs, only: [target] });
  const tests = alone.tests.filter((test) => test.status !== 'unloadable');
  expect(
    tests.map(({ id, status }) => [id, status]),
    alone.output,
  ).toEqual([[target.id, 'failed']]);
  expect(alone.command).toBe((await focusedStep(workspace, run, [target])).run);
  expect(alone.command).not.toBe(run.command);
  return alone;
}
