import { plural } from '../../src/domain/text.ts';

const LONGEST_TIMER_MS = 2 ** 31 - 1;

export class OutOfTime extends Error {
  override readonly name = 'OutOfTime';
}

/** Aborts with `outer`, or when the time is up. Node 20 may collect an `AbortSignal.timeout` before it fires. */
export function startDeadline(minutes: number, outer?: AbortSignal): { signal: AbortSignal; clear(): void } {
  const clock = new AbortController();
  const expire = (): void => clock.abort(new OutOfTime(`The run reached its limit of ${plural(minutes, 'minute')}.`));
  const timer = setTimeout(expire, Math.min(minutes * 60_000, LONGEST_TIMER_MS)).unref();
  return { signal: outer ? AbortSignal.any([clock.signal, outer]) : clock.signal, clear: () => clearTimeout(timer) };
}
