import type { Readable } from 'node:stream';
import { z } from 'zod';
import type { Channel, Stream } from '#channel';

const Started = z.object({ pid: z.number().int() });
/** Repository code runs as the same user as the supervisor, so its word is outside data. */
const Note = z.union([
  Started,
  z.object({
    exitCode: z.number().int(),
    killedBy: z.enum(['time', 'memory', 'processes', 'disk']).nullable(),
    leftRunning: z.boolean().optional(),
  }),
]);

export type Ending = Extract<z.infer<typeof Note>, { exitCode: number }>;

export interface JobRequest {
  argv: readonly string[];
  cwd: string;
  env: Record<string, string>;
  /** Variables that name the proxy. Without them the job has no network. */
  proxy?: Readonly<Record<string, string>>;
  hasInput: boolean;
  /** What a lasting job leaves running stays until the job is killed. */
  lasting: boolean;
  leaveRunning?: boolean;
  timeoutMs?: number;
  outputFile?: string;
}

/** The worker's end of one process in the sandbox. */
export interface Job {
  /** Takes standard input and signals. Destroying it kills the job. */
  control: Stream;
  stdout: Readable;
  stderr: Readable;
  /** For lasting jobs. Null when the process could not be started. */
  pid: Promise<number | null>;
  ended: Promise<Ending>;
}

export function startJob(channel: Channel, request: JobRequest): Job {
  if (request.argv.length === 0) throw new Error('A command needs a program to run.');
  const stdout = channel.open({ operation: 'output' }).end();
  const stderr = channel.open({ operation: 'output' }).end();
  const control = channel.open({ operation: 'start', ...request, outputs: [stdout.id, stderr.id] });
  const pid = new Promise<number | null>((resolve) => {
    control.once('note', (note) => resolve(Started.safeParse(note).data?.pid ?? null));
    control.once('close', () => resolve(null));
  });
  const ended = new Promise<Ending>((resolve, reject) => {
    control.on('note', (value) => {
      const note = Note.parse(value);
      if ('exitCode' in note) resolve(note);
    });
    control.once('close', () => {
      if (!control.errored) return reject(new Error('The sandbox dropped the command.'));
      stdout.destroy();
      stderr.destroy();
      reject(control.errored);
    });
  });
  return { control, stdout, stderr, pid, ended };
}
