import path from 'node:path/posix';
import { type CheckRun, failuresOf, type Invocation, type TestResult } from '../../../src/domain/check-run.ts';
import type { Step } from '../../../src/domain/plan.ts';
import { shellQuote } from '../../../src/domain/text.ts';
import { installGuest } from '../../languages/install-guest.ts';
import { distinct } from '../../languages/parts/command-line.ts';
import { hooked, newRunFolder } from '../hooks.ts';
import type { ObservedWorkspace } from '../workspace.ts';
import { runnerNamed } from './registry.ts';

const LISTING_TIMEOUT_MS = 60_000;

/** A step that starts one runner directly, and the tests that it is for. */
export interface Focus {
  step: Step;
  tests: TestResult[];
}

function commandsFor(invocation: Invocation, tests: readonly TestResult[]): string[] {
  const targets = tests.map(({ file, origin }) => ({
    file: file === undefined ? undefined : path.relative(path.join('/', invocation.cwd), path.join('/', file)),
    unit: origin?.unit,
    selector: origin?.selector,
  }));
  const commands = runnerNamed(invocation.runner)?.focus(invocation, targets) ?? [];
  return commands.map((words) => words.map(shellQuote).join(' '));
}

/** Runs every command, and fails if any did. */
function allOf(commands: readonly string[]): string {
  if (commands.length === 1) return commands.join();
  return ['status=0', ...commands.map((command) => `${command} || status=$?`), 'exit $status'].join('\n');
}

/** One focus for each invocation that the tests came from. Empty when any of them cannot be run directly. */
export function focusOn(tests: readonly TestResult[]): Focus[] {
  const groups = new Map<string, { invocation: Invocation; tests: TestResult[] }>();
  for (const test of tests) {
    if (!test.origin) return [];
    const { invocation } = test.origin;
    const key = JSON.stringify(invocation);
    const group = groups.get(key) ?? { invocation, tests: [] };
    group.tests.push(test);
    groups.set(key, group);
  }
  const focuses: Focus[] = [];
  for (const { invocation, tests: members } of groups.values()) {
    const commands = commandsFor(invocation, members);
    if (commands.length === 0) return [];
    const { cwd, env } = invocation;
    focuses.push({ step: { phase: 'check', run: allOf(commands), cwd, env }, tests: members });
  }
  return focuses;
}

function inSubshell({ run, cwd, env }: Step): string {
  const exports = Object.entries(env).map(([name, value]) => `export ${shellQuote(`${name}=${value}`)}\n`);
  return `(\ncd ${shellQuote(cwd)}\n${exports.join('')}${run}\n)`;
}

/** Whether all these ran in an environment such as tox's, and this workspace has that too. */
async function runsCheckout({ sandbox }: ObservedWorkspace, invocations: readonly Invocation[]): Promise<boolean> {
  if (!invocations.every((invocation) => runnerNamed(invocation.runner)?.ranOnCopy?.(invocation))) return false;
  const programs = distinct(invocations.map(({ program }) => program[0]));
  return (
    programs.length === 0 ||
    (await sandbox.run({ argv: ['ls', '-L', '--', ...programs], timeoutMs: LISTING_TIMEOUT_MS })).exitCode === 0
  );
}

/**
 * A command of the agent's, made to run as the check's tests did: with their interpreter first on `PATH`, and on the
 * checkout's code even where the check installed a copy.
 */
export async function withCheckInterpreter({ sandbox }: ObservedWorkspace, run: CheckRun, step: Step): Promise<Step> {
  const invocation = [...failuresOf(run), ...run.tests].find(({ origin }) => origin)?.origin?.invocation;
  const folder = invocation && runnerNamed(invocation.runner)?.interpreterFolder?.(invocation);
  if (!folder) return step;
  await installGuest(sandbox);
  return hooked(step, sandbox, newRunFolder(), { AGENT_FIX_INTERPRETER: folder });
}

/**
 * The plain command that runs just these tests, or the step that `run` ended on where they cannot be singled out.
 * It builds nothing that the runner does not build by itself.
 */
export async function focusedStep(
  workspace: ObservedWorkspace,
  run: CheckRun,
  tests: readonly TestResult[],
): Promise<Step> {
  // Where the check's own script compiles, calling the runner directly would run stale output after an edit.
  const built = tests.flatMap(({ origin }) => (origin?.invocation.afterBuild ? [origin.invocation] : []));
  const steps = (await runsCheckout(workspace, built)) ? focusOn(tests).map((focus) => focus.step) : [];
  if (steps.length > 1) return { phase: 'check', run: allOf(steps.map(inSubshell)), cwd: '.', env: {} };
  const planned = workspace.environment.plan.steps.findLast((step) => step.run === run.command);
  return steps[0] ?? planned ?? { phase: 'check', run: run.command, cwd: '.', env: {} };
}
