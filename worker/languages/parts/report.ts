import { z } from 'zod';

const startSchema = z.object({
  type: z.literal('start'),
  runner: z.string(),
  program: z.array(z.string()),
  args: z.array(z.string()),
  cwd: z.string(),
  env: z.record(z.string(), z.string()),
  /** Milliseconds since 1970, by the sandbox's clock. */
  time: z.number(),
});

const entrySchema = z.object({
  type: z.literal('test'),
  /** A later entry replaces an earlier one in the same slot. */
  slot: z.string(),
  /** `running` and `loading` are what remains of a crash. `loaded` empties the slot. */
  status: z.enum(['running', 'passed', 'failed', 'skipped', 'loading', 'loaded', 'unloadable']),
  /** The enclosing suites and the test's own title. Empty for a whole file or unit. */
  titles: z.array(z.string()),
  name: z.string().optional(),
  /** Absolute. */
  file: z.string().optional(),
  unit: z.string().optional(),
  selector: z.string().optional(),
  message: z.string().optional(),
  durationMs: z.number().optional(),
});
export type Entry = Omit<z.infer<typeof entrySchema>, 'type' | 'slot'>;

const lineSchema = z.discriminatedUnion('type', [startSchema, entrySchema, z.object({ type: z.literal('end') })]);

/** What one start of a runner reported. */
export interface Report extends Omit<z.infer<typeof startSchema>, 'type'> {
  entries: Entry[];
  ended: boolean;
}

function parseLine(line: string): z.infer<typeof lineSchema> | undefined {
  try {
    return lineSchema.safeParse(JSON.parse(line)).data;
  } catch {
    // A process that is killed can leave half a line.
    return undefined;
  }
}

/** Reads the JSON lines that the reporters in `guest/` write as things happen. Null when no runner started. */
export function parseReport(text: string): Report | null {
  const [first, ...rest] = text.split('\n').map(parseLine);
  if (first?.type !== 'start') return null;
  const slots = new Map<string, Entry>();
  for (const line of rest) if (line?.type === 'test') slots.set(line.slot, line);
  const entries = [...slots.values()].filter((entry) => entry.status !== 'loaded');
  return { ...first, entries, ended: rest.some((line) => line?.type === 'end') };
}
