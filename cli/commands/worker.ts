import type { Command } from 'commander';
import { UsageError } from '../../src/domain/errors.ts';
import { healthHandler, metricsHandler } from '../../src/server/monitoring.ts';
import { startServer } from '../../src/server/server.ts';
import { runAppProcess } from '../app-process.ts';
import { addWorker } from '../app-worker.ts';
import { readServerSettings } from '../settings/app.ts';
import { findCredentials } from '../settings/credentials.ts';

async function work(): Promise<void> {
  const { host, workerPort: port, metricsToken } = readServerSettings();
  const given = await findCredentials();
  if (!given) {
    throw new UsageError(
      'A worker needs the credentials of the App.',
      'Set APP_ID and PRIVATE_KEY, or run: agent-fix setup',
    );
  }
  await runAppProcess(given, async (app) => {
    const { state, metrics, log, onStop } = app;
    if (port !== undefined) {
      const handlers = [healthHandler(state.redis), metricsHandler(metrics, metricsToken)];
      onStop((await startServer({ host, port, handlers, log })).close);
    }
    await addWorker(app);
  });
}

export function define(command: Command): void {
  command.action(work);
}
