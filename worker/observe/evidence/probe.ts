import { z } from 'zod';
import { CHECKOUT, type CommandResult, type Sandbox } from '../../../sandbox/sandbox.ts';
import type { Step } from '../../../src/domain/plan.ts';
import { hooked, newRunFolder } from '../hooks.ts';
import type { Inquiry } from './gatherer.ts';
import type { Span } from './project.ts';

const MAX_RECORD_BYTES = 32 * 2 ** 20;
const READ_TIMEOUT_MS = 10_000;

const origin = { time: z.number(), pid: z.number(), process: z.string() };
const frameSchema = z.object({
  file: z.string(),
  line: z.number().int().positive(),
  name: z.string(),
  locals: z.array(z.tuple([z.string(), z.string()])),
});
const recordSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('coverage'), file: z.string(), lines: z.array(z.number().int()) }),
  z.object({ type: z.literal('output'), text: z.string(), ...origin }),
  z.object({
    type: z.literal('snapshot'),
    event: z.enum(['exception', 'return', 'waiting']),
    /** The exception, the value returned, or who waits. */
    title: z.string(),
    /** The project's own, innermost first. */
    frames: z.tuple([frameSchema], frameSchema),
    ...origin,
  }),
]);
export type ProbeRecord = z.infer<typeof recordSchema>;
export type Snapshot = Extract<ProbeRecord, { type: 'snapshot' }>;
export type Frame = z.infer<typeof frameSchema>;

export type ProbeRequest =
  | { mode: 'coverage' }
  /** Exceptions, crashes, output, and the returns of the functions in `watch`. */
  | { mode: 'values'; watch: readonly Span[] }
  /** Where everything is at the time `at`, in milliseconds since the epoch. */
  | { mode: 'stacks'; at: number };

export interface Probed {
  result: CommandResult;
  records: ProbeRecord[];
}

/** A process that was killed may have left half a line. */
export function parseRecords(text: string): ProbeRecord[] {
  return text.split('\n').flatMap((line) => {
    try {
      return [recordSchema.parse(JSON.parse(line))];
    } catch {
      return [];
    }
  });
}

/** The files in a probe's folder that have this extension, joined. */
export async function readWritten(sandbox: Sandbox, folder: string, extension: string): Promise<string> {
  const argv = ['find', folder, '-type', 'f', '-name', `*.${extension}`, '-exec', 'cat', '{}', '+'];
  return (await sandbox.run({ argv, timeoutMs: READ_TIMEOUT_MS, maxOutputBytes: MAX_RECORD_BYTES })).stdout;
}

/** Runs a step, unchanged, with a probe in each process that it starts. */
export async function runProbed(
  inquiry: Inquiry,
  step: Step,
  request: ProbeRequest,
  folder = newRunFolder(),
): Promise<Probed> {
  const { workspace, project } = inquiry;
  const requestFile = `${folder}/request.json`;
  await workspace.sandbox.writeFile(requestFile, JSON.stringify({ ...request, root: CHECKOUT, files: project.files }));
  const probed = hooked(step, workspace.sandbox, folder, {
    AGENT_FIX_PROBE: requestFile,
    AGENT_FIX_PROBE_MODE: request.mode,
  });
  const result = await workspace.runStep(probed, { timeoutMs: inquiry.remainingMs() });
  const files = new Set(project.files);
  const records = parseRecords(await readWritten(workspace.sandbox, folder, 'jsonl')).filter((record) => {
    if (record.type === 'snapshot') return record.frames.every((frame) => files.has(frame.file));
    return record.type === 'output' || files.has(record.file);
  });
  return { result, records };
}

/** In order of time. */
export function snapshotsIn(records: readonly ProbeRecord[]): Snapshot[] {
  return records.filter((record) => record.type === 'snapshot').sort((a, b) => a.time - b.time);
}
