import { constants } from 'node:os';

/** Long enough to say which step was running and to close its sandbox. */
const GRACE_MS = 5000;

/** A signal that Ctrl-C or SIGTERM aborts, so that a command can say how far it got before it ends. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  function stop(name: 'SIGINT' | 'SIGTERM'): void {
    controller.abort(new Error(`Stopped by ${name}.`));
    setTimeout(() => process.exit(128 + constants.signals[name]), GRACE_MS).unref();
  }
  process.once('SIGINT', stop).once('SIGTERM', stop);
  return controller.signal;
}
