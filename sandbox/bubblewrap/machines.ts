import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Writable } from 'node:stream';
import { promisify } from 'node:util';
import {
  accountFiles,
  BASE_ENV,
  GUEST_FOLDER,
  kernelLimits,
  type ResourceLimits,
  SANDBOX_FOLDER,
  supervisorCommand,
} from '../guest-setup.ts';
import type { Machine, Machines } from '../machine.ts';
import { newSandboxId } from '../owner.ts';
import { CHECKOUT, HOME, SCRATCH } from '../sandbox.ts';
import { confine, releaseGroups } from './cgroup.ts';
import { detectFeatures, type Features } from './features.ts';
import { FolderLayers, removeTree } from './folder-layers.ts';
import { hostViewArguments } from './host-view.ts';
import { findToolchains, type HostSettings } from './toolchains.ts';

export interface BubblewrapOptions {
  /** Holds the layers and the running sandboxes' files. */
  folder: string;
  host: HostSettings;
  limits: ResourceLimits;
  /** A delegated cgroup, version 2. */
  cgroup?: string;
}

const SAVED = { workspace: CHECKOUT, home: HOME };
const UNSAVED = { scratch: SCRATCH, tmp: '/tmp', 'var-tmp': '/var/tmp' };
const OWN_ETC_FILES = {
  ...accountFiles(),
  '/etc/hosts': '127.0.0.1 localhost sandbox\n::1 localhost ip6-localhost\n',
  '/etc/host.conf': 'multi on\n',
  '/etc/nsswitch.conf': 'passwd: files\ngroup: files\nhosts: files\n',
};

export async function openBubblewrap(options: BubblewrapOptions): Promise<Machines> {
  const overlays = new FolderLayers(path.join(options.folder, 'overlay'));
  const trial = overlays.sandboxFolder(newSandboxId());
  const features = await detectFeatures(options.host.path, trial).finally(() => removeTree(trial));
  // Stacked slabs mean nothing without overlay mounts, so copies have a store of their own.
  const layers = features.overlay ? overlays : new FolderLayers(path.join(options.folder, 'copy'));
  return new BubblewrapMachines(options, features, layers);
}

class BubblewrapMachines implements Machines {
  readonly name = 'bubblewrap';
  readonly layers: FolderLayers;
  readonly #options: BubblewrapOptions;
  readonly #features: Features;
  readonly #nodePath = realpathSync(process.execPath);
  readonly #hostView: string[];
  readonly #env: Record<string, string>;

  constructor(options: BubblewrapOptions, features: Features, layers: FolderLayers) {
    const toolchains = findToolchains(options.host, this.#nodePath);
    this.layers = layers;
    this.#options = options;
    this.#features = features;
    this.#hostView = hostViewArguments(toolchains, options.host);
    this.#env = { ...BASE_ENV, ...toolchains.env, PATH: toolchains.path.join(':') };
  }

  removeOrphans(): Promise<number> {
    return this.layers.removeOrphans();
  }

  async start(layer: string | undefined): Promise<Machine> {
    const id = newSandboxId();
    const folder = this.layers.sandboxFolder(id);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    try {
      const slabs = layer === undefined ? [] : await this.layers.lease(layer, id);
      const mounts = [...(await unsavedMounts(folder)), ...(await this.#savedMounts(folder, slabs))];
      return await this.#launch(id, mounts, this.#features.overlay ? slabs : []);
    } catch (error) {
      await removeTree(folder);
      throw error;
    }
  }

  async #savedMounts(folder: string, slabs: readonly string[]): Promise<string[]> {
    const mounts = Object.entries(SAVED).map(async ([name, target]) => {
      const [files, work] = [`${folder}/files/${name}`, `${folder}/work/${name}`];
      const sources = slabs.map((slab) => path.join(this.layers.slabFolder(slab), name));
      await mkdir(files, { recursive: true });
      if (sources.length > 0 && this.#features.overlay) {
        await mkdir(work, { recursive: true });
        return [...sources.flatMap((source) => ['--overlay-src', source]), '--overlay', files, work, target];
      }
      for (const source of sources) await promisify(execFile)('cp', ['-aT', '--reflink=auto', source, files]);
      return ['--bind', files, target];
    });
    return (await Promise.all(mounts)).flat();
  }

  async #launch(id: string, mounts: readonly string[], below: readonly string[]): Promise<Machine> {
    const { limits, cgroup } = this.#options;
    const folder = this.layers.sandboxFolder(id);
    const args = [
      ...this.#features.isolation,
      // A toolchain may lie under /tmp, so the host's folders are mounted over the sandbox's own.
      ...['--proc', '/proc', '--dev', '/dev', ...mounts, ...this.#hostView],
      ...['--ro-bind', path.join(SANDBOX_FOLDER, 'guest'), GUEST_FOLDER, '--remount-ro', '/', '--chdir', '/'],
    ];
    const command = supervisorCommand(this.#nodePath, { limits, taskLimit: kernelLimits(limits).tasks });
    // bubblewrap waits for its arguments on descriptor 3, which leaves time to confine it before it forks. Being
    // detached, it does not share the Ctrl-C that asks the worker to finish its jobs.
    const child = spawn(this.#features.program, ['--args', '3', ...command], {
      env: { PATH: '/usr/bin:/bin' },
      stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
      detached: true,
    });
    await once(child, 'spawn');
    const closed = new Promise((resolve) => child.once('close', resolve));
    const stop = async (): Promise<void> => {
      child.kill('SIGKILL');
      child.stdin.destroy();
      await closed;
    };
    if (cgroup && child.pid) {
      await confine(cgroup, id, child.pid, limits).catch((error) => stop().then(() => Promise.reject(error)));
    }
    (child.stdio[3] as Writable).on('error', () => {}).end(`${args.join('\0')}\0`);
    return {
      stdin: child.stdin,
      stdout: child.stdout,
      stderr: child.stderr,
      env: this.#env,
      nodePath: this.#nodePath,
      save: async (layer) => {
        await stop();
        await this.layers.save(layer, id, `${folder}/files`, below);
      },
      remove: async () => {
        await stop();
        await removeTree(folder);
        if (cgroup) await releaseGroups(cgroup, id);
      },
    };
  }
}

async function unsavedMounts(folder: string): Promise<string[]> {
  const folders = Object.entries(UNSAVED).map(async ([name, target]) => {
    await mkdir(path.join(folder, name));
    return ['--bind', path.join(folder, name), target];
  });
  const files = Object.entries(OWN_ETC_FILES).map(async ([target, content]) => {
    const file = path.join(folder, path.basename(target));
    await writeFile(file, content);
    return ['--ro-bind', file, target];
  });
  return (await Promise.all([...folders, ...files])).flat();
}
