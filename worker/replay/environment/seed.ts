import { readFile } from 'node:fs/promises';
import type { SandboxDriver } from '../../../sandbox/sandbox.ts';
import { packageFile } from '../../../src/domain/package-file.ts';
import type { Blueprint } from './blueprint.ts';
import { ecosystemsOf } from './install.ts';
import { machineOf } from './layer.ts';

const SEED_TIMEOUT_MS = 5 * 60_000;

/** A layer for a project's own to start from. No repository's code has run in it, so all repositories can share it. */
export async function seedLayer(
  driver: SandboxDriver,
  blueprint: Blueprint,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const ecosystem = ecosystemsOf(blueprint).find(({ seed }) => seed);
  if (!ecosystem) return undefined;
  const sandbox = await driver.start();
  try {
    const layer = `seed-${ecosystem.name}-${await machineOf(sandbox, [ecosystem])}`;
    if (await driver.layers.has(layer)) return layer;
    const script = await readFile(packageFile(`worker/languages/${ecosystem.name}/guest/${ecosystem.seed}`), 'utf8');
    await sandbox.run({ argv: ['sh', '-c', script], timeoutMs: SEED_TIMEOUT_MS, signal });
    await sandbox.saveAs(layer);
    return layer;
  } finally {
    await sandbox.close();
  }
}
