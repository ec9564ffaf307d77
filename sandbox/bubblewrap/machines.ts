import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, realpath, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import type { Writable } from 'node:stream';
import { SandboxUnavailableError } from '../errors.ts';
import {
  baseEnv,
  DEFAULT_RESOURCE_LIMITS,
  GUEST_FOLDER,
  kernelLimits,
  OWN_FOLDER,
  type ResourceLimits,
  SANDBOX_FOLDER,
  STORE_FOLDER,
  SYSTEM_PATH,
  supervisorCommand,
  USER_ID,
} from '../guest-setup.ts';
import type { Machine, MachineSpec, Machines } from '../machine.ts';
import { newSandboxId } from '../owner.ts';
import { SCRATCH } from '../sandbox.ts';
import { type BuildSettings, digest } from '../system/recipe.ts';
import { type BaseSystem, ensureBaseSystem } from './base-system.ts';
import { confine, releaseGroups } from './cgroup.ts';
import { HOST_NETWORK, HOST_PATH, type Launch, prepareLaunch } from './command.ts';
import { findBubblewrap } from './features.ts';
import { FolderLayers, removeTree } from './folder-layers.ts';
import { sandboxFilter } from './seccomp.ts';

export interface BubblewrapOptions {
  /** Holds the layers and the running sandboxes' files. */
  folder: string;
  /** Holds the base system and the package store. */
  cache: string;
  /** Where to look for bubblewrap. */
  searchPath: readonly string[];
  /** Folders of the host that the operator shows to jobs, read-only. */
  toolFolders: readonly string[];
  build: BuildSettings;
  limits: ResourceLimits;
  /** A delegated cgroup, version 2. */
  cgroup?: string;
}

/** The rest of the store has lock files, with which one job could hold up every builder. */
const SHOWN_TO_JOBS = ['answers', 'root'];

export async function openBubblewrap(given: BubblewrapOptions): Promise<Machines> {
  const options = { ...given, folder: await privateFolder(given.folder), cache: await privateFolder(given.cache) };
  await refusePrivateFolders(options.toolFolders, [await realpath(homedir()).catch(homedir), options.folder]);
  const layersFolder = path.join(options.folder, 'overlay');
  const trial = path.join(layersFolder, 'running', newSandboxId());
  const program = await findBubblewrap(options.searchPath, trial).finally(() => removeTree(trial));
  const system = await ensureBaseSystem(program, path.join(options.cache, 'system'), options.build);
  const store = path.join(options.cache, `packages-${process.arch}`);
  for (const name of ['answers', 'root/opt/toolchains']) await mkdir(`${store}/${name}`, { recursive: true });
  // A layer stands on both, so it is void once either has been deleted and made again.
  const { ino, birthtimeMs } = await stat(store);
  const layers = new FolderLayers(layersFolder, digest(system.id, `${ino} ${birthtimeMs}`));
  return new BubblewrapMachines({ ...options, program, system, store }, layers);
}

/** Other users stay out: a root file system holds programs that would run as its owner. */
async function privateFolder(folder: string): Promise<string> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  return realpath(folder);
}

async function refusePrivateFolders(shown: readonly string[], hidden: readonly string[]): Promise<void> {
  for (const folder of shown) {
    const prefix = path.join(await realpath(folder), '/');
    const exposed = hidden.find((other) => `${other}/`.startsWith(prefix));
    if (!exposed) continue;
    throw new SandboxUnavailableError(
      `The toolchain folder ${folder} would show the sandbox ${exposed}.`,
      "Name the toolchain's own folder in AGENT_FIX_TOOLCHAIN_DIRS.",
    );
  }
}

type Setup = BubblewrapOptions & { program: string; system: BaseSystem; store: string };

class BubblewrapMachines implements Machines {
  readonly name = 'bubblewrap';
  readonly layers: FolderLayers;
  readonly variant: string;
  readonly #setup: Setup;

  constructor(setup: Setup, layers: FolderLayers) {
    this.layers = layers;
    this.variant = setup.system.id;
    this.#setup = setup;
  }

  removeOrphans(): Promise<number> {
    return this.layers.removeOrphans();
  }

  async start(spec: MachineSpec): Promise<Machine> {
    const id = newSandboxId();
    const folder = this.layers.sandboxFolder(id);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    try {
      void this.#setup.system.markUsed();
      const slabs = spec.layer === undefined ? [] : await this.layers.lease(spec.layer, id);
      return await this.#launch(id, slabs, spec.isBuilder ?? false);
    } catch (error) {
      await removeTree(folder);
      throw error;
    }
  }

  #plan(id: string, slabs: readonly string[], isBuilder: boolean, limits: ResourceLimits): Launch {
    const { system, store, toolFolders } = this.#setup;
    const options = [
      ['--as-pid-1'],
      // The watchdog counts what is in /dev/shm, so no other folder may be kept in memory.
      ['--tmpfs', '/dev/shm', '--remount-ro', '/dev'],
      ['--uid', `${USER_ID}`, '--gid', `${USER_ID}`, '--cap-drop', 'ALL', '--bind', 'scratch', SCRATCH],
      ...(isBuilder ? [HOST_NETWORK] : toolFolders.map((folder) => ['--ro-bind', folder, folder])),
      ['--ro-bind', `root${OWN_FOLDER}`, OWN_FOLDER, '--ro-bind', path.join(SANDBOX_FOLDER, 'guest'), GUEST_FOLDER],
      isBuilder
        ? ['--bind', store, STORE_FOLDER]
        : SHOWN_TO_JOBS.flatMap((name) => ['--ro-bind', `${store}/${name}`, `${STORE_FOLDER}/${name}`]),
    ];
    return {
      folder: this.layers.sandboxFolder(id),
      // Prefixes are only ever added to the store, so one that is fetched later appears in a running sandbox.
      below: [...system.folders, `${store}/root`, ...slabs.map((slab) => `${this.layers.slabFolder(slab)}/root`)],
      writable: isBuilder ? [store] : [],
      filter: sandboxFilter(),
      options: options.flat(),
      command: supervisorCommand({ limits, taskLimit: kernelLimits(limits).tasks }),
    };
  }

  async #launch(id: string, slabs: readonly string[], isBuilder: boolean): Promise<Machine> {
    const { program, cgroup, toolFolders } = this.#setup;
    const limits = isBuilder ? DEFAULT_RESOURCE_LIMITS : this.#setup.limits;
    const folder = this.layers.sandboxFolder(id);
    const { options, command } = await prepareLaunch(program, this.#plan(id, slabs, isBuilder, limits));
    // bubblewrap waits for its options on descriptor 3, which leaves time to confine it before it forks. Being
    // detached, it does not share the Ctrl-C that asks the worker to finish its jobs.
    const child = spawn(program, ['--args', '3', ...command], {
      env: { PATH: HOST_PATH },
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
    (child.stdio[3] as Writable).on('error', () => {}).end(`${options.join('\0')}\0`);
    const programFolders = toolFolders.map((tools) => path.join(tools, 'bin')).filter(existsSync);
    return {
      stdin: child.stdin,
      stdout: child.stdout,
      stderr: child.stderr,
      env: baseEnv([...programFolders, SYSTEM_PATH].join(':')),
      save: async (layer) => {
        await stop();
        await this.layers.save(layer, id, `${folder}/files`, slabs);
      },
      remove: async () => {
        await stop();
        await removeTree(folder);
        if (cgroup) await releaseGroups(cgroup, id);
      },
    };
  }
}
