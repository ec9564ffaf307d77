import path from 'node:path/posix';
import { z } from 'zod';
import { CHECKOUT } from '../../../sandbox/sandbox.ts';
import { type CheckRun, failuresOf } from '../../../src/domain/check-run.ts';
import type { Step } from '../../../src/domain/plan.ts';
import { splitChain } from '../../code/shell/chain.ts';
import { addsNoComplaint } from '../failure-text.ts';
import type { Patch } from '../patch/trees.ts';
import { isFailing, passed, statesIn } from '../results.ts';
import type { FailedCommand, Trial } from '../trial.ts';

const PACKAGE_SCRIPT = /^(?:npm|pnpm|yarn) (?:run )?([\w:-]+)$/;
const scriptsSchema = z.object({ scripts: z.record(z.string(), z.string()) });

async function scriptsOf({ repository, base, tree }: Patch, step: Step): Promise<Record<string, string>> {
  const file = path.join(step.cwd, 'package.json');
  try {
    const texts = await Promise.all([base, tree].map((revision) => repository.readFile(revision, file)));
    const [old, patched] = texts.map((text) => scriptsSchema.parse(JSON.parse(text ?? '')).scripts);
    // Both sides have to be running the same commands.
    return old && JSON.stringify(old) === JSON.stringify(patched) ? old : {};
  } catch {
    return {};
  }
}

/** The commands that a step chains, through one level of package scripts and their hooks. */
async function commandsOf(patch: Patch, step: Step): Promise<Step[]> {
  if (step.shell !== undefined && !/\b(ba)?sh\b/.test(step.shell)) return [step];
  const scripts = await scriptsOf(patch, step);
  const tools = `PATH="${path.join(CHECKOUT, step.cwd)}/node_modules/.bin:$PATH"; `;
  const commands = splitChain(step.run).flatMap((run) => {
    const name = PACKAGE_SCRIPT.exec(run)?.[1] ?? '';
    const chained = ['pre', '', 'post'].flatMap((hook) => scripts[hook + name] ?? []).flatMap(splitChain);
    return name && chained.length > 1 ? chained.map((one) => ({ name: one, run: tools + one })) : [{ name: run, run }];
  });
  return commands.length === 1 ? [step] : commands.map((command) => ({ ...step, ...command }));
}

/** The job's commands from the step that failed onwards, and the steps before it. */
async function splitAtFailure({ patch, executor, after }: Trial): Promise<{ earlier: Step[]; rest: Step[] }> {
  const index = executor.checkSteps.findIndex((step) => step.run === after.command);
  if (index === -1) return { earlier: [...executor.checkSteps], rest: [] };
  const rest = await Promise.all(executor.checkSteps.slice(index).map((step) => commandsOf(patch, step)));
  return { earlier: executor.checkSteps.slice(0, index), rest: rest.flat() };
}

async function runCommand({ executor, patch, after }: Trial, step: Step): Promise<CheckRun> {
  if (step.run === after.command) return after;
  return executor.check({ phase: 'one command', side: 'patched', tree: patch.tree, steps: [step] });
}

export async function runCommandAtBase({ executor, patch, before }: Trial, step: Step): Promise<CheckRun> {
  if (step.run === before.command) return before;
  return executor.check({ phase: 'one command at the base', side: 'base', tree: patch.base, steps: [step] });
}

/** Whether the job stopped in one of its own check steps, so that it can be taken up from there. */
export function stoppedInCheck({ executor, after }: Trial): boolean {
  return !after.timedOut && !after.buildFailed && executor.checkSteps.some((step) => step.run === after.command);
}

/** A command ahead of the tests that fails alike with and without the patch, and the check's steps without it. */
export async function findObstacle(trial: Trial): Promise<{ obstacle: FailedCommand; steps: Step[] } | null> {
  const { before, after } = trial;
  const isSame = before.command === after.command && !passed(before) && addsNoComplaint(before, after);
  if (passed(after) || !stoppedInCheck(trial) || after.runners.length > 0 || !isSame) return null;
  const { earlier, rest } = await splitAtFailure(trial);
  for (const step of rest.slice(0, -1)) {
    const run = await runCommand(trial, step);
    if (!passed(run))
      return { obstacle: { step, run }, steps: [...earlier, ...rest.filter((other) => other !== step)] };
  }
  return null;
}

/** Goes on from the step that failed, one command at a time, and finds each that fails for more than the known tests. */
export async function failingCommands(trial: Trial): Promise<FailedCommand[]> {
  const known = statesIn(trial.after);
  const failed: FailedCommand[] = [];
  for (const step of (await splitAtFailure(trial)).rest) {
    const run = await runCommand(trial, step);
    const isExplained = !run.timedOut && failuresOf(run).length > 0 && failuresOf(run).map(known).every(isFailing);
    if (!passed(run) && !isExplained) failed.push({ step, run: { ...run, command: nameOf(step, run) } });
  }
  return failed;
}

function nameOf(step: Step, run: CheckRun): string {
  return step.name !== undefined && run.command.endsWith(step.name) ? step.name : run.command;
}
