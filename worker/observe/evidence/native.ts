import type { Step } from '../../../src/domain/plan.ts';
import { guestFile } from '../../languages/parts/guest.ts';
import type { Inquiry } from './gatherer.ts';
import { beneath } from './probe.ts';

/** Builds the library by which probes reach native programs. Without a compiler, there are none of the project's. */
export async function enableNativeProbes({ workspace, remainingMs }: Inquiry): Promise<void> {
  const argv = ['cc', '-shared', '-fPIC', '-o', 'preload.so', 'preload.c', '-pthread'];
  await workspace.sandbox.run({ argv, cwd: guestFile('c', 'probes'), env: workspace.env, timeoutMs: remainingMs() });
}

/** Runs the plan's build with more compiler flags, and gives the failing step with them too, as it may build. */
export async function rebuiltWith(inquiry: Inquiry, flags: readonly string[]): Promise<Step> {
  const { workspace, step, remainingMs } = inquiry;
  const script = `with-flags.sh ${flags.join('+')}`;
  const builds = workspace.environment.plan.steps.filter(
    ({ phase, run }) => phase === 'build' && !/\bcmake\b/.test(run),
  );
  for (const build of builds) await workspace.runStep(beneath(script, build), { timeoutMs: remainingMs() });
  return beneath(script, step);
}

/** The output of the first run that matches `wanted`, or else of the last. */
export async function runUntil(inquiry: Inquiry, step: Step, wanted: RegExp, tries: number): Promise<string> {
  const { output, killedBy } = await inquiry.workspace.runStep(step, { timeoutMs: inquiry.remainingMs() });
  return wanted.test(output) || killedBy || tries <= 1 ? output : runUntil(inquiry, step, wanted, tries - 1);
}
