import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, rm, stat, utimes, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { z } from 'zod';
import { hasCode, MissingLayerError } from '../errors.ts';
import { checkLayerName, type LayerUse, layersToPrune } from '../layers.ts';
import { ownerHasDied } from '../owner.ts';
import type { LayerStore } from '../sandbox.ts';

const run = promisify(execFile);
/** Lowest first. */
const Stack = z.object({ system: z.string().optional(), slabs: z.array(z.string().regex(/^[\w-]+$/)) });

/**
 * Layers as folders, shared by any number of workers without a lock.
 *
 *     slabs/ID/            what one sandbox wrote; never changed again
 *     sizes/ID             its bytes, once they have been counted
 *     layers/NAME          a stack of slabs; its time stamp is its last use
 *     running/ID/lease     the stack that a running sandbox stands on
 *
 * A slab is deleted once no layer and no lease names it.
 */
export class FolderLayers implements LayerStore {
  readonly #root: string;
  readonly #system: string;

  /** A layer that was saved on another `system` counts as missing. */
  constructor(root: string, system: string) {
    this.#system = system;
    this.#root = root;
  }

  sandboxFolder(id: string): string {
    return path.join(this.#root, 'running', id);
  }

  slabFolder(id: string): string {
    return path.join(this.#root, 'slabs', id);
  }

  async has(layer: string): Promise<boolean> {
    return (await readStack(this.#layerFile(layer), this.#system)) !== null;
  }

  list(): Promise<string[]> {
    return this.#list('layers');
  }

  async remove(layer: string): Promise<void> {
    await rm(this.#layerFile(layer), { force: true });
    await this.#collectSlabs();
  }

  /** Keeps a layer's slabs for as long as the sandbox's folder exists, and returns them. */
  async lease(layer: string, sandboxId: string): Promise<string[]> {
    const file = this.#layerFile(layer);
    for (;;) {
      const slabs = await readStack(file, this.#system);
      if (!slabs) throw new MissingLayerError(layer);
      await this.#writeStack(this.#leaseFile(sandboxId), slabs, sandboxId);
      // The lease came too late if the layer was replaced meanwhile.
      if (String(await readStack(file)) !== String(slabs)) continue;
      await utimes(file, new Date(), new Date()).catch(() => {});
      return slabs;
    }
  }

  /** Moves a stopped sandbox's files into a new slab on top of `below`. */
  async save(layer: string, sandboxId: string, files: string, below: readonly string[]): Promise<void> {
    await Promise.all(['slabs', 'layers'].map((name) => mkdir(path.join(this.#root, name), { recursive: true })));
    await rename(files, this.slabFolder(sandboxId));
    await this.#writeStack(this.#layerFile(layer), [...below, sandboxId], sandboxId);
  }

  async prune(limits: { maxBytes: number; maxAgeMs: number }): Promise<void> {
    const leases = (await this.#list('running')).map((id) => readStack(this.#leaseFile(id)));
    const leased = (await Promise.all(leases)).map(String);
    const layers: LayerUse[] = [];
    const counted = new Set<string>();
    for (const { name, usedAt } of await this.#layersByRecency()) {
      const slabs = (await readStack(this.#layerFile(name))) ?? [];
      // A shared slab is freed with the last of its layers to go, which is the most recently used.
      const own = slabs.filter((slab) => !counted.has(slab));
      for (const slab of own) counted.add(slab);
      let bytes = 0;
      for (const slab of own) bytes += await this.#sizeOf(slab);
      layers.push({ name, usedAt, bytes, inUse: leased.includes(String(slabs)) });
    }
    for (const name of layersToPrune(layers, limits)) await rm(this.#layerFile(name), { force: true });
    await this.#collectSlabs();
  }

  async removeOrphans(): Promise<number> {
    const orphans = (await this.#list('running')).filter(ownerHasDied);
    for (const id of orphans) await removeTree(this.sandboxFolder(id));
    await this.#collectSlabs();
    return orphans.length;
  }

  async #collectSlabs(): Promise<void> {
    const slabs = await this.#list('slabs');
    // A slab passes from a layer to a lease when a sandbox starts, and back when one is saved. Reading the layers
    // both before and after the leases sees it either way.
    const needed = new Set([...(await this.#namedSlabs()), ...(await this.#leasedSlabs())]);
    for (const slab of await this.#namedSlabs()) needed.add(slab);
    for (const slab of slabs.filter((one) => !needed.has(one))) {
      await removeTree(this.slabFolder(slab));
      await rm(this.#sizeFile(slab), { force: true });
    }
  }

  /** To walk a full cache takes most of a minute, and it is pruned after every install. */
  async #sizeOf(slab: string): Promise<number> {
    const file = this.#sizeFile(slab);
    const known = Number(await readFile(file, 'utf8').catch(() => ''));
    if (known > 0) return known;
    const bytes = await diskUsage(this.slabFolder(slab));
    // On a full disk this fails, and that is when pruning matters most.
    await mkdir(path.dirname(file), { recursive: true })
      .then(() => writeFile(file, String(bytes)))
      .catch(() => {});
    return bytes;
  }

  async #namedSlabs(): Promise<string[]> {
    const stacks = (await this.#list('layers')).map((name) => readStack(this.#layerFile(name)));
    return (await Promise.all(stacks)).flatMap((slabs) => slabs ?? []);
  }

  async #leasedSlabs(): Promise<string[]> {
    const running = await this.#list('running');
    const stacks = await Promise.all(running.map((id) => readStack(this.#leaseFile(id))));
    return [...running, ...stacks.flatMap((slabs) => slabs ?? [])];
  }

  async #layersByRecency(): Promise<{ name: string; usedAt: number }[]> {
    const layers = (await this.#list('layers')).map(async (name) => {
      const stats = await stat(this.#layerFile(name)).catch(() => null);
      return stats ? [{ name, usedAt: stats.mtimeMs }] : [];
    });
    return (await Promise.all(layers)).flat().sort((a, b) => b.usedAt - a.usedAt);
  }

  async #writeStack(file: string, slabs: readonly string[], sandboxId: string): Promise<void> {
    const draft = path.join(this.sandboxFolder(sandboxId), 'draft');
    await writeFile(draft, JSON.stringify({ version: 1, system: this.#system, slabs }));
    await rename(draft, file);
  }

  async #list(name: string): Promise<string[]> {
    const folder = path.join(this.#root, name);
    return existsSync(folder) ? readdir(folder) : [];
  }

  #layerFile(layer: string): string {
    return path.join(this.#root, 'layers', checkLayerName(layer));
  }

  #sizeFile(slab: string): string {
    return path.join(this.#root, 'sizes', slab);
  }

  #leaseFile(sandboxId: string): string {
    return path.join(this.sandboxFolder(sandboxId), 'lease');
  }
}

/** A layer is a cache, so one that cannot be understood counts as missing. */
async function readStack(file: string, system?: string): Promise<string[] | null> {
  try {
    const stack = Stack.safeParse(JSON.parse(await readFile(file, 'utf8'))).data;
    return stack && (system === undefined || stack.system === system) ? stack.slabs : null;
  } catch (error) {
    if (error instanceof SyntaxError || hasCode(error, 'ENOENT')) return null;
    throw error;
  }
}

async function diskUsage(folder: string): Promise<number> {
  // du still prints a total when it meets a folder that it may not read.
  const { stdout } = await run('du', ['-skc', folder]).catch((error: { stdout: string }) => error);
  return Number(/(\d+)\s+\S+\s*$/.exec(stdout)?.[1] ?? 0) * 1024;
}

/** A root's system folders, Go's module cache and overlay's work folders are not writable even by their owner. */
export async function removeTree(folder: string): Promise<void> {
  try {
    await run('rm', ['-rf', folder]);
  } catch {
    await run('chmod', ['-R', 'u+rwX', folder]).catch(() => {});
    await run('rm', ['-rf', folder]);
  }
}
