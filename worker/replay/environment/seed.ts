import { createHash } from 'node:crypto';
import type { SandboxDriver } from '../../../sandbox/sandbox.ts';
import { guestFile } from '../../languages/parts/guest.ts';
import { NoSuchToolchain } from '../../languages/parts/toolchain.ts';
import { TOOLCHAINS } from '../../languages/toolchains.ts';
import type { Blueprint } from './blueprint.ts';
import { type ImageOptions, openImage } from './image.ts';
import { ecosystemsOf } from './install.ts';

const SEED_TIMEOUT_MS = 5 * 60_000;

/** A layer for a project's own to start from. No repository's code has run in it, so all repositories can share it. */
export async function seedLayer(
  driver: SandboxDriver,
  blueprint: Blueprint,
  options: ImageOptions,
): Promise<string | undefined> {
  const { name = '', seed } = ecosystemsOf(blueprint).find((ecosystem) => ecosystem.seed) ?? {};
  const wanted = blueprint.plan.toolchains[name] ?? TOOLCHAINS.find((one) => one.name === name)?.preinstalled?.version;
  // A date would stay in the layer's settings.
  if (!seed || !wanted || options.asOf) return undefined;
  const sandbox = await driver.start();
  try {
    const image = await openImage(sandbox, options);
    const { home, path } = await image.provide(name, wanted);
    const layer = `seed-${createHash('sha256').update(home).digest('hex').slice(0, 32)}`;
    if (await driver.layers.has(layer)) return layer;
    const env = { ...image.env, PATH: [...path, image.env.PATH].join(':') };
    await sandbox.run({ argv: ['sh', guestFile(name, seed)], env, timeoutMs: SEED_TIMEOUT_MS, signal: options.signal });
    await sandbox.saveAs(layer);
    return layer;
  } catch (error) {
    // The project's own set-up will say so.
    if (error instanceof NoSuchToolchain) return undefined;
    throw error;
  } finally {
    await sandbox.close();
  }
}
