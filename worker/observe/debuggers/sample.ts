import { messageOf } from '../../../src/domain/errors.ts';
import type { Breakpoint } from '../../languages/parts/debugger.ts';
import type { LaunchOptions } from './launch.ts';
import { DebugSession, type Stop } from './session.ts';

/** After this many, a line is let go, so that a hot loop cannot use up the time. */
export const MOST_HITS = 40;
const MOST_THREADS = 16;

/** A line, and what to evaluate each time before it runs. Without expressions, the locals are read. */
export interface SamplePoint extends Breakpoint {
  expressions: readonly string[];
}

export interface Sample {
  point: SamplePoint;
  /** Where it stopped, which is the next line with code if the point has none. */
  line: number;
  process: string;
  thread: number;
  /** An expression that could not be evaluated has the debugger's complaint for a value. */
  values: { name: string; value: string }[];
}

export interface Sampled {
  /** In order of time. */
  samples: Sample[];
  /** Null if the time ran out. */
  exitCode: number | null;
  output: string;
  notices: string[];
}

async function sampleAt(
  { debuggee, frames: [frame], process, thread }: Stop,
  points: readonly SamplePoint[],
): Promise<Sample[]> {
  if (!frame) return [];
  const above = points.filter(({ path, line }) => path === frame.path && line <= frame.line);
  const [point] = above.sort((a, b) => b.line - a.line);
  if (!point) return [];
  const values = point.expressions.length === 0 ? await debuggee.locals(frame).catch(() => []) : [];
  for (const name of point.expressions) {
    values.push({ name, value: await debuggee.evaluate(frame, name).catch((error) => `<${messageOf(error)}>`) });
  }
  return [{ point, line: frame.line, process, thread, values }];
}

/** The stop as each other thread that stands at a point has it. Nothing tells whether a condition held for those. */
async function mergedInto(stop: Stop, points: readonly SamplePoint[]): Promise<Stop[]> {
  const { debuggee } = stop;
  const threads = debuggee.mergesStops ? await debuggee.threads().catch(() => []) : [];
  const others = threads.filter(({ id }) => id !== stop.thread).slice(0, MOST_THREADS);
  const stops = others.map(async ({ id }) => ({
    ...stop,
    thread: id,
    frames: await debuggee.frames(id).catch(() => []),
  }));
  return (await Promise.all(stops)).filter(({ frames: [top] }) =>
    points.some(({ path, line, condition }) => !condition && path === top?.path && line === top.line),
  );
}

/** Runs a step to its end under a debugger, reading values in each process and thread. Rejects with `CannotDebug`. */
export async function sampleValues(options: LaunchOptions, points: readonly SamplePoint[]): Promise<Sampled> {
  const session = await DebugSession.start({ ...options, breakpoints: points, exceptions: 'none' });
  const deadline = Date.now() + options.timeoutMs;
  const samples: Sample[] = [];
  let watched = points;
  try {
    let outcome = await session.wait(options.timeoutMs);
    while (outcome.kind === 'stopped' && Date.now() < deadline) {
      const stops = outcome.reason === 'breakpoint' ? [outcome, ...(await mergedInto(outcome, watched))] : [];
      for (const stop of stops) samples.push(...(await sampleAt(stop, points)));
      const open = points.filter((point) => samples.filter((sample) => sample.point === point).length < MOST_HITS);
      if (open.length < watched.length) await session.setBreakpoints(open);
      watched = open;
      outcome = await session.move(outcome, 'continue', deadline - Date.now());
    }
    const exitCode = outcome.kind === 'exited' ? outcome.exitCode : null;
    return { samples, exitCode, output: await session.takeOutput(), notices: session.takeNotices() };
  } finally {
    await session.close();
  }
}
