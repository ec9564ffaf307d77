import { createGitHubApp } from '../src/github/app.ts';
import { startWorkers } from '../worker/jobs/workers.ts';
import { repair } from '../worker/pipeline/repair.ts';
import { verifyPatch } from '../worker/pipeline/verify.ts';
import type { AppProcess } from './app-process.ts';
import { openServices } from './services.ts';
import { hasUnusedCredentials, readPacing, readWorkerSettings } from './settings/app.ts';
import { findPublicUrl } from './settings/pages.ts';

export async function addWorker({ credentials, state, metrics, log, onStop }: AppProcess): Promise<void> {
  const settings = { ...readWorkerSettings(), publicUrl: await findPublicUrl() };
  const services = await openServices();
  const app = createGitHubApp(credentials, { paced: readPacing() });
  const workers = startWorkers({ app, state, services, pipeline: { repair, verifyPatch }, settings, metrics, log });
  onStop(workers.drain);
  const model = services.models?.main.name ?? null;
  log.info({ sandbox: services.driver.name, model, concurrency: settings.concurrency }, 'Worker ready');
  if (hasUnusedCredentials()) {
    log.warn('No repository gets the registry credentials. Name those that may in AGENT_FIX_REGISTRY_CREDENTIALS_FOR.');
  }
  if (!model) log.warn("No model is set, so runs end after the project's own fixers. Set OPENAI_API_KEY for more.");
}
