import { z } from 'zod';
import { UsageError } from '../domain/errors.ts';
import { TRACE_VERSION, type TraceEvent, traceEventSchema } from '../domain/events.ts';

const versionSchema = z.object({ version: z.number() });

/** The store works, but this one trace is damaged or comes from a newer release. */
export class UnreadableTrace extends UsageError {}

export function nullIfDamaged(error: unknown): null {
  if (error instanceof UnreadableTrace) return null;
  throw error;
}

export function formatEvent(event: TraceEvent): string {
  return `${JSON.stringify(event)}\n`;
}

/** Reads a trace: one JSON event a line. A last line that a killed writer left unfinished is ignored. */
export function parseTrace(text: string, source: string): TraceEvent[] {
  const lines = text.split('\n').slice(0, -1);
  return lines.map((line, index) => {
    const damaged = (detail: string): UnreadableTrace =>
      new UnreadableTrace(`Line ${index + 1} of ${source} is damaged: ${detail}`, 'Restore the trace from a backup.');
    let json: unknown;
    try {
      json = JSON.parse(line);
    } catch {
      throw damaged('it is not JSON.');
    }
    const version = index === 0 ? versionSchema.safeParse(json).data?.version : undefined;
    if (version !== undefined && version > TRACE_VERSION) {
      throw new UnreadableTrace(
        `${source} has trace format ${version}, and this release reads up to ${TRACE_VERSION}.`,
        'Upgrade agent-fix to open it.',
      );
    }
    const parsed = traceEventSchema.safeParse(json);
    if (!parsed.success) throw damaged(z.prettifyError(parsed.error));
    return parsed.data;
  });
}
