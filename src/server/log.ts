import { type DestinationStream, type Logger, pino } from 'pino';
import { scrub } from '../domain/scrub.ts';

/** Errors from Octokit and Probot carry whole requests and payloads, of which none may reach the log. */
function describeError(error: unknown): unknown {
  if (!(error instanceof Error)) return scrub(String(error));
  const status = 'status' in error ? error.status : undefined;
  return { type: error.name, message: scrub(error.message), status, stack: scrub(error.stack ?? '') };
}

/** One JSON object a line. */
export function createLog(level: string, destination: DestinationStream = process.stderr): Logger {
  return pino({ level, serializers: { err: describeError, event: (event) => event?.name ?? event } }, destination);
}
