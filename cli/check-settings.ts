import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import path from 'node:path';
import { messageOf, UsageError } from '../src/domain/errors.ts';
import { openState } from '../src/queue/state.ts';
import { createLog } from '../src/server/log.ts';
import { requireRedis } from './app-process.ts';
import { readApiUrl, readLogLevel, readRedisUrl, readServerSettings, readWorkerSettings } from './settings/app.ts';
import { readCacheBytes, readLimits } from './settings/limits.ts';
import { openModels } from './settings/models.ts';
import { findSignInClient, readOperatorToken } from './settings/pages.ts';
import { dataFolder } from './settings/read.ts';
import { readSandboxSettings } from './settings/sandbox.ts';
import { openRunStore } from './settings/store.ts';

async function checkDataFolder(): Promise<void> {
  try {
    await mkdir(dataFolder(), { recursive: true, mode: 0o700 });
    await rm(await mkdtemp(path.join(dataFolder(), 'check-')), { recursive: true });
  } catch (error) {
    throw new UsageError(
      `The App's key could not be saved: ${messageOf(error)}`,
      'Set AGENT_FIX_DATA_DIR to a folder that you can write.',
    );
  }
}

async function checkSharedRedis(): Promise<void> {
  const url = readRedisUrl();
  const state = url && openState(url, createLog('silent'));
  if (state) await requireRedis(state).finally(state.close);
}

const CHECKS: (() => unknown)[] = [
  readApiUrl,
  readLogLevel,
  readServerSettings,
  readWorkerSettings,
  readOperatorToken,
  findSignInClient,
  readLimits,
  readCacheBytes,
  readSandboxSettings,
  openModels,
  checkDataFolder,
  checkSharedRedis,
  () => openRunStore().list(),
];

/** Names every wrong setting at once, before there is an App on GitHub that no server answers for. */
export async function checkSettings(): Promise<void> {
  const results = await Promise.allSettled(CHECKS.map(async (check) => check()));
  const lines = results.flatMap((result) => (result.status === 'rejected' ? messageOf(result.reason).split('\n') : []));
  // Many faults have the same remedy, which is then given once, after the last of them.
  const distinct = lines.filter((line, index) => lines.lastIndexOf(line) === index);
  if (distinct.length > 0) throw new UsageError(distinct.join('\n'), 'No App was created.');
}
