import { setTimeout as sleep } from 'node:timers/promises';
import { isTestFile } from '../../../languages/file-roles.ts';
import { guestFile } from '../../../languages/parts/guest.ts';
import { LANGUAGES } from '../../../languages/registry.ts';
import { newRunFolder } from '../../hooks.ts';
import { commandOf } from '../commands.ts';
import type { Findings, Gatherer, Inquiry } from '../gatherer.ts';
import { preparePreloads, probesFor, siteOf } from '../languages.ts';
import { type Frame, readWritten, runProbed, snapshotsIn } from '../probe.ts';
import type { Project } from '../project.ts';
import { placesIn, tidy } from '../reports.ts';
import { describeStack, placeOf, stackLeads } from '../snapshots.ts';

/** One test alone has surely reached its hang by now. A whole check gets as long as it had. */
const WAIT_FOR_ONE_TEST_MS = 10_000;
/** For the probes to write, and for a runtime to print its stacks. */
const GRACE_MS = 1500;

interface Stack {
  title: string;
  frames: readonly Frame[];
}

/** The stacks that runtimes printed, as far as they lie in the project. */
export function printedStacks(output: string, project: Project): Stack[] {
  return LANGUAGES.flatMap(({ probes }) => probes.stacksIn?.(output) ?? []).flatMap(({ title, frames: printed }) => {
    const frames = printed.flatMap(({ name, place }) =>
      placesIn(place, project).map((at) => ({ ...at, name, locals: [] })),
    );
    return frames.length > 0 ? [{ title, frames }] : [];
  });
}

/** Threads that wait at the same place are shown once. Those in the code under test come first. */
function describeAll(stacks: readonly Stack[]): string {
  const keyOf = ({ frames }: Stack): string => frames.map(placeOf).join();
  const inTest = ({ frames }: Stack): number => Number(frames.every(({ file }) => isTestFile(file)));
  const distinct = stacks.filter(
    (stack, index) => stacks.findIndex((other) => keyOf(other) === keyOf(stack)) === index,
  );
  return distinct
    .sort((a, b) => inTest(a) - inTest(b))
    .map((stack) => {
      const count = stacks.filter((other) => keyOf(other) === keyOf(stack)).length;
      return describeStack(`${stack.title}${count > 1 ? ` [×${count}]` : ''}`, stack.frames);
    })
    .join('\n');
}

async function gather(inquiry: Inquiry): Promise<Findings> {
  const { workspace, project, failures, timeoutMs, remainingMs } = inquiry;
  const { sandbox } = workspace;
  await preparePreloads(inquiry);
  const rebuild = probesFor(inquiry).find(({ withDebugInfo }) => withDebugInfo)?.withDebugInfo;
  const step = (await rebuild?.(siteOf(inquiry), false)) ?? inquiry.step;
  const waitMs = Math.min(timeoutMs, remainingMs() * 0.7, failures.length > 0 ? WAIT_FOR_ONE_TEST_MS : Infinity);
  const folder = newRunFolder();
  const running = runProbed(inquiry, step, { mode: 'stacks', at: Date.now() + waitMs }, folder);

  let processes = '';
  if (await Promise.race([running.then(() => false), sleep(waitMs, true, { ref: false })])) {
    const script = (action: string): Promise<{ stdout: string }> =>
      sandbox.run({ argv: ['sh', `${guestFile('c', 'probes/stacks.sh')}`, folder, action], timeoutMs: remainingMs() });
    processes = (await script('dump')).stdout.trimEnd();
    await Promise.race([running, sleep(GRACE_MS)]);
    await script('kill');
  }
  const { result, records } = await running;

  const snapshots = snapshotsIn(records).slice(0, 500);
  const several = new Set(snapshots.map(({ pid }) => pid)).size > 1;
  const stacks = [
    ...snapshots.map(({ pid, title, frames }) => ({ title: `${several ? `process ${pid}, ` : ''}${title}`, frames })),
    ...printedStacks(result.output, project).slice(0, 500),
  ];
  const dumps =
    (await readWritten(sandbox, folder, 'txt')) +
    LANGUAGES.map(({ probes }) => probes.dumpIn?.(result.output) ?? '').join('');
  const text = [
    describeAll(stacks),
    tidy(dumps),
    processes.includes('\n') || stacks.length === 0 ? tidy(processes) : '',
  ];
  const heading = commandOf(
    inquiry.step,
    `all stacks after ${Math.round(Math.min(waitMs, result.durationMs) / 1000)} s`,
  );
  return {
    items: [{ heading, text: text.filter(Boolean).join('\n'), limit: 2400 }],
    leads: [...stacks.map(({ frames }) => frames), placesIn(dumps, project)].flatMap((frames) =>
      stackLeads(frames, 'runtime'),
    ),
  };
}

/** Runs the failing step again, and takes the stacks of all its threads and processes before killing it. */
export const hang: Gatherer = { name: 'stacks', symptoms: ['hang', 'timeout'], timeShare: 1, gather };
