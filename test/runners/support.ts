import { expect, onTestFinished } from 'vitest';
import { failuresOf } from '../../src/domain/check-run.ts';
import { focusedStep } from '../../worker/runners/focus.ts';
import { runCheck } from '../../worker/runners/run-check.ts';
import { environmentOf } from '../support/environment.ts';

export const timeoutMs = 120_000;

export async function open(environment) {
  const workspace = await environment.open();
  onTestFinished(() => workspace.close());
  return workspace;
}

export async function check(files, command, options = {}) {
  const workspace = await open(await environmentOf(files, { command }));
  return { workspace, run: await runCheck(workspace, { timeoutMs, ...options }) };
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
