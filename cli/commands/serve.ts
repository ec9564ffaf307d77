import type { Command } from 'commander';
import { UsageError } from '../../src/domain/errors.ts';
import { createGitHubApp } from '../../src/github/app.ts';
import { createPagesHandler } from '../../src/pages/handler.ts';
import { startHeartbeat } from '../../src/queue/heartbeat.ts';
import { healthHandler, metricsHandler } from '../../src/server/monitoring.ts';
import { startServer } from '../../src/server/server.ts';
import { WEBHOOK_PATH, webhookHandler } from '../../src/server/webhook-handler.ts';
import { runAppProcess } from '../app-process.ts';
import { readServerSettings } from '../settings/app.ts';
import { findCredentials } from '../settings/credentials.ts';
import { findSignInClient, readOperatorToken } from '../settings/pages.ts';
import { openRunStore } from '../settings/store.ts';
import { runSetupFlow } from '../setup-flow.ts';

const NO_SIGN_IN =
  "Only the operator can open a private repository's pages. Set GITHUB_CLIENT_ID and GITHUB_CLIENT_SECRET for sign-in.";

async function serve(options: { worker: boolean }): Promise<void> {
  const { host, port, metricsToken } = readServerSettings();
  const given = (await findCredentials()) ?? (await runSetupFlow());
  const secret = given.webhookSecret;
  if (!secret) {
    throw new UsageError(
      'WEBHOOK_SECRET is not set, so anyone could forge a webhook.',
      "Set it to the webhook secret on the App's settings page.",
    );
  }
  const pages = { store: openRunStore(), operatorToken: readOperatorToken(), signInClient: await findSignInClient() };
  await runAppProcess(given, async (app) => {
    const { credentials, state, metrics, log, onStop } = app;
    const handlers = [
      await webhookHandler({ credentials, secret, state, metrics, log }),
      healthHandler(state.redis),
      metricsHandler(metrics, metricsToken),
      createPagesHandler({ ...pages, app: createGitHubApp(credentials), state, log }),
    ];
    const server = await startServer({ host, port, handlers, log });
    onStop(server.close);
    onStop(startHeartbeat(state.redis));
    log.info({ url: server.url, webhooks: server.url + WEBHOOK_PATH }, 'Listening');
    if (!pages.signInClient) log.warn(NO_SIGN_IN);
    // The worker stops first, so deliveries are still stored while it drains.
    if (options.worker) await (await import('../app-worker.ts')).addWorker(app);
  });
}

export function define(command: Command): void {
  command.option('--no-worker', 'store jobs and start none').action(serve);
}
