import path from 'node:path';
import { z } from 'zod';
import { CHECKOUT } from '../../../sandbox/sandbox.ts';
import type { CheckRun } from '../../../src/domain/check-run.ts';
import type { Step } from '../../../src/domain/plan.ts';
import { oneLine } from '../../../src/domain/text.ts';
import { describeFailure, newComplaints } from '../failure-text.ts';
import { type Finding, note, refuse, review } from '../findings.ts';
import type { Patch } from '../patch/trees.ts';
import { passed, type Trial } from '../trial.ts';

const PACKAGE_SCRIPT = /^(?:npm|pnpm|yarn) (?:run )?([\w:-]+)$/;
const scriptsSchema = z.object({ scripts: z.record(z.string(), z.string()) });
/** Commands that can be run apart: no quoted or grouped `&&`, and nothing that sets up the shell for what follows. */
const ENTANGLED =
  /\\\n|<<|\|\||\$\(|(^|[\n&;(])\s*(cd|export|source|set|\.|if|for|while|case|\w+=\S*\s*($|&))(\s|$)|[({]/;

function split(script: string): string[] {
  const links = script
    .split(/&&|\n/)
    .map((link) => link.trim())
    .filter((link) => link && !link.startsWith('#'));
  const quotesBalance = links.every((link) => !/["']/.test(link.replace(/"[^"]*"|'[^']*'/g, '')));
  return quotesBalance && !ENTANGLED.test(script.replace(/"[^"]*"|'[^']*'/g, '')) ? links : [script];
}

async function scriptsOf({ repository, base }: Patch, step: Step): Promise<Record<string, string>> {
  const text = await repository.readFile(base, path.posix.join(step.cwd, 'package.json'));
  try {
    return scriptsSchema.parse(JSON.parse(text ?? '')).scripts;
  } catch {
    return {};
  }
}

/** The commands that a step chains, through one level of package scripts and their hooks. */
async function linksOf(patch: Patch, step: Step): Promise<Step[]> {
  const scripts = await scriptsOf(patch, step);
  const tools = `export PATH="${path.posix.join(CHECKOUT, step.cwd)}/node_modules/.bin:$PATH"; `;
  return split(step.run)
    .flatMap((link) => {
      const name = PACKAGE_SCRIPT.exec(link)?.[1] ?? '';
      if (!Object.hasOwn(scripts, name)) return [link];
      const chained = ['pre', '', 'post'].flatMap((hook) => split(scripts[hook + name] ?? ''));
      return chained.length > 1 ? chained.map((command) => tools + command) : [link];
    })
    .map((run) => ({ ...step, run }));
}

function excuse(run: CheckRun): Finding {
  return note(
    `"${oneLine(run.command.replace(/^export PATH=.*?; /, ''), 120)}" fails with and without the patch, and is not blamed on it.`,
  );
}

/**
 * Where a command ahead of the tests fails in the same way with and without the patch, returns the check's steps
 * less that command, so that the tests get to run.
 */
export async function stepsPastObstacle({
  patch,
  lab,
  before,
  after,
}: Trial): Promise<{ steps: Step[]; finding: Finding } | null> {
  const index = lab.checkSteps.findIndex((step) => step.run === after.command);
  const step = lab.checkSteps[index];
  const isSame = before.command === after.command && !passed(before) && newComplaints(before, after).length === 0;
  if (!step || passed(after) || after.timedOut || after.runners.length > 0 || !isSame) return null;
  const links = await linksOf(patch, step);
  for (const [position, link] of links.entries()) {
    const later = [...links.slice(position + 1), ...lab.checkSteps.slice(index + 1)];
    if (later.length === 0) break;
    const run =
      links.length === 1
        ? after
        : await lab.run({ phase: 'one command', side: 'patched', tree: patch.tree, steps: [link] });
    if (!passed(run))
      return {
        steps: [...lab.checkSteps.slice(0, index), ...links.slice(0, position), ...later],
        finding: excuse(run),
      };
  }
  return null;
}

/** Judges a check that fails although no test does, by running the failing command at the base. */
export async function checkTrailingFailure({ patch, lab, before, after }: Trial): Promise<Finding> {
  if (
    before.command === after.command &&
    !passed(before) &&
    newComplaints(before, after).length === 0 &&
    before.tests.every((test) => test.status !== 'failed')
  ) {
    return excuse(after);
  }
  const step = lab.checkSteps.find((candidate) => candidate.run === after.command);
  const links = step && !passed(before) && !after.endedEarly ? await linksOf(patch, step) : [];
  for (const link of links.toReversed()) {
    const patched =
      links.length === 1
        ? after
        : await lab.run({ phase: 'one command', side: 'patched', tree: patch.tree, steps: [link] });
    if (passed(patched)) continue;
    const base = await lab.run({ phase: 'one command at the base', side: 'base', tree: patch.base, steps: [link] });
    if (passed(base)) break;
    if (newComplaints(base, patched).length === 0) return excuse(patched);
    return review(
      `The tests pass, but ${describeFailure(patched)}. It fails at the base too, though not in the same way.`,
    );
  }
  return refuse(`No test fails with the patch, but the check does: ${describeFailure(after)}.`);
}
