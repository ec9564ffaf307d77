import { z } from 'zod';
import { clip, oneLine } from '../../../src/domain/text.ts';
import { debuggerForFile } from '../../observe/debuggers/registry.ts';
import {
  MOST_HITS,
  type Sample,
  type Sampled,
  type SamplePoint,
  sampleValues,
} from '../../observe/debuggers/sample.ts';
import { type DebugToolParts, parseBreakpoint, stepToDebug } from './debug.ts';
import type { Tool, ToolResult } from './tool.ts';

const SHOWN_AT_EACH_END = 6;
const LONGEST_VALUE = 200;
const OUTPUT_CHARACTERS = 1200;

const input = z.object({
  at: z
    .array(z.object({ line: z.string().describe('FILE:LINE [if CONDITION]'), print: z.array(z.string()).optional() }))
    .min(1),
  command: z.string().optional(),
});
type Input = z.infer<typeof input>;

/** Names the process and the thread only where there are several. */
function describeSample(sample: Sample, all: readonly Sample[]): string {
  const { point, line, process, thread, values } = sample;
  const who = [
    all.some((other) => other.process !== process) && /^process \d+/.exec(process)?.[0],
    all.some((other) => other.process === process && other.thread !== thread) && `thread ${thread}`,
  ].filter(Boolean);
  const shown = values.map(({ name, value }) => `${name} = ${oneLine(value, LONGEST_VALUE)}`).join('; ');
  return `${point.path}:${line}${who.length > 0 ? ` [${who.join(', ')}]` : ''} ${shown}`;
}

function describe({ samples, exitCode, output, notices }: Sampled, points: readonly SamplePoint[]): string {
  const hitsOf = (point: SamplePoint): Sample[] => samples.filter((sample) => sample.point === point);
  const ends = points
    .map(hitsOf)
    .flatMap((hits) => [...hits.slice(0, SHOWN_AT_EACH_END), ...hits.slice(-SHOWN_AT_EACH_END)]);
  const counts = points.flatMap((point) => {
    const { length, 0: first } = hitsOf(point);
    const place = `${point.path}:${point.line}`;
    if (!first) return [`${place} was never reached.`];
    if (first.line !== point.line) return [`${place} has no code that can run, so line ${first.line} was watched.`];
    if (length <= 2 * SHOWN_AT_EACH_END) return [];
    const unwatched = length >= MOST_HITS ? ', and then no longer watched: add a condition to see later ones' : '';
    return [`${place} was reached ${length} times${unwatched}. The first and last ${SHOWN_AT_EACH_END} are shown.`];
  });
  const processes = [...new Set(samples.map(({ process }) => process))];
  return [
    ...samples.filter((sample) => ends.includes(sample)).map((sample) => describeSample(sample, samples)),
    ...(processes.length > 1 ? processes.slice(0, 2 * SHOWN_AT_EACH_END) : []),
    ...counts,
    ...notices,
    clip(output, OUTPUT_CHARACTERS),
    exitCode === null ? '[timed out and killed]' : `[exit ${exitCode}]`,
  ]
    .filter(Boolean)
    .join('\n');
}

export function createValuesTool(parts: DebugToolParts): Tool<Input> {
  return {
    name: 'values',
    description:
      'Run the failing test once, and print expressions (or else the locals) each time these lines are about to run, in any process or thread.',
    input,
    shortForm(words: string): Input {
      const [, line = '', rest = ''] = /^\s*(\S*)\s*(.*?)\s*$/s.exec(words) ?? [];
      return { at: [{ line, print: rest.split(/\s*;\s*/).filter(Boolean) }] };
    },

    async run({ at, command }: Input): Promise<ToolResult> {
      const points = at.map(({ line, print = [] }) => ({ ...parseBreakpoint(line), expressions: print }));
      if (new Set(points.map(({ path }) => debuggerForFile(path))).size > 1)
        throw new Error('One run watches one language.');
      const { workspace, timeoutMs } = parts;
      const sampled = await sampleValues({ workspace, timeoutMs, step: await stepToDebug(parts, command) }, points);
      return { output: describe(sampled, points) };
    },
  };
}
