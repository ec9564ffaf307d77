import type { CheckRun, TestResult } from '../../../src/domain/check-run.ts';
import type { Step } from '../../../src/domain/plan.ts';
import type { Phase } from '../../../src/domain/proof-phases.ts';
import type { Executor } from '../executor.ts';
import type { Patch } from '../patch/trees.ts';
import { statesIn } from '../results.ts';

/** The patched tree with one small change to one file. */
export interface Variant {
  path: string;
  /** In the patched file. */
  line: number;
  /** The whole file. */
  text: string;
}

export interface Retest {
  /** The tests that show the fix. With none, the whole check is run. */
  only: readonly TestResult[];
  /** Runs these in place of the whole check. */
  steps?: readonly Step[];
  /** How long the whole check takes. */
  checkMs: number;
}

/** A changed program may loop or wait for ever. */
const GRACE_MS = 15_000;

export function placeOf({ path, line }: Pick<Variant, 'path' | 'line'>): string {
  return `${path}:${line}`;
}

export function passesIn(run: CheckRun, only: readonly TestResult[]): boolean {
  if (run.timedOut) return false;
  return only.length === 0 ? run.exitCode === 0 : only.map(statesIn(run)).every((state) => state === 'passed');
}

/** What a run of these tests alone should take, less the runner's start. */
export function expectedMs({ only, steps, checkMs }: Retest): number {
  return only.length === 0 && !steps ? checkMs : only.reduce((sum, { durationMs = 0 }) => sum + durationMs, 0);
}

export async function runVariant(
  executor: Executor,
  { repository, tree }: Pick<Patch, 'repository' | 'tree'>,
  phase: Phase,
  variant: Variant,
  { only, steps, checkMs }: Retest,
): Promise<CheckRun> {
  return executor.check({
    phase,
    subject: placeOf(variant),
    side: 'patched',
    tree: await repository.withFiles(tree, { [variant.path]: variant.text }),
    only,
    steps,
    timeoutMs: 2 * checkMs + GRACE_MS,
  });
}
