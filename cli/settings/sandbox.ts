import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { z } from 'zod';
import { openBubblewrap } from '../../sandbox/bubblewrap/machines.ts';
import { createDriver, type EgressOptions } from '../../sandbox/driver.ts';
import { buildVariables, certificateBundle } from '../../sandbox/egress/client-settings.ts';
import { isHostRule } from '../../sandbox/egress/host-rules.ts';
import { condaChannel, debianMirrorsOfHost } from '../../sandbox/egress/mirrors.ts';
import { readRegistrySettings } from '../../sandbox/egress/operator-settings.ts';
import { SandboxUnavailableError } from '../../sandbox/errors.ts';
import { DEFAULT_RESOURCE_LIMITS } from '../../sandbox/guest-setup.ts';
import type { Machines } from '../../sandbox/machine.ts';
import type { SandboxDriver } from '../../sandbox/sandbox.ts';
import type { BuildSettings } from '../../sandbox/system/recipe.ts';
import { UsageError } from '../../src/domain/errors.ts';
import { readProxy } from './proxy.ts';
import { dataFolder, readSettings } from './read.ts';

const DEFAULT_SOCKET = '/var/run/docker.sock';
const MEBIBYTE = 2 ** 20;

function listOf(separator: RegExp, item: z.ZodString): z.ZodType<string[]> {
  return z
    .string()
    .optional()
    .transform((text) => text?.split(separator).filter(Boolean) ?? [])
    .pipe(z.array(item));
}

const amount = z.coerce.number().int().positive();
const optional = z.string().optional();
const mirror = z
  .string()
  .regex(/^https?:\/\/[^\s@]+$/, 'expected an http or https address without a login')
  .optional();
const SETTINGS = {
  AGENT_FIX_SANDBOX: z.enum(['auto', 'docker', 'bubblewrap']).default('auto'),
  AGENT_FIX_SANDBOX_IMAGE: optional,
  AGENT_FIX_SANDBOX_MEMORY_MB: amount.default(DEFAULT_RESOURCE_LIMITS.memoryBytes / MEBIBYTE),
  AGENT_FIX_SANDBOX_PROCESSES: amount.default(DEFAULT_RESOURCE_LIMITS.processes),
  AGENT_FIX_SANDBOX_DISK_MB: amount.default(DEFAULT_RESOURCE_LIMITS.diskBytes / MEBIBYTE),
  AGENT_FIX_SANDBOX_CGROUP: optional,
  AGENT_FIX_CACHE_DIR: optional,
  AGENT_FIX_DEBIAN_MIRROR: mirror,
  AGENT_FIX_CONDA_CHANNEL: mirror,
  AGENT_FIX_TOOLCHAIN_DIRS: listOf(/[:,]/, z.string().startsWith('/').refine(existsSync, 'a folder does not exist')),
  AGENT_FIX_ALLOWED_HOSTS: listOf(/[\s,]+/, z.string().refine(isHostRule, 'expected host, host:port or *.domain.tld')),
  AGENT_FIX_REGISTRY_CREDENTIALS: listOf(/[\s,]+/, z.string()),
  DOCKER_HOST: optional,
  PATH: listOf(/:/, z.string()),
  XDG_CACHE_HOME: optional,
};
type Settings = z.infer<z.ZodObject<typeof SETTINGS>>;

export function readSandboxSettings(env: NodeJS.ProcessEnv = process.env): Settings {
  return readSettings(SETTINGS, env);
}

/** The first call on a machine builds the base system, and tells `onProgress` so. */
export async function openDriver(
  env: NodeJS.ProcessEnv = process.env,
  onProgress: (line: string) => void = (line) => process.stderr.write(`${line}\n`),
): Promise<SandboxDriver> {
  const settings = readSandboxSettings(env);
  const egress = egressOptions(settings, env);
  const build = buildSettings(settings, egress, onProgress);
  return createDriver(await openMachines(settings, dataFolder(env), build), egress);
}

/** What is kept here belongs to no repository, so all data folders share it. */
function cacheFolder({ AGENT_FIX_CACHE_DIR, XDG_CACHE_HOME }: Settings): string {
  return path.resolve(AGENT_FIX_CACHE_DIR ?? path.join(XDG_CACHE_HOME ?? path.join(homedir(), '.cache'), 'agent-fix'));
}

function buildSettings(settings: Settings, egress: EgressOptions, onProgress: (line: string) => void): BuildSettings {
  const main = settings.AGENT_FIX_DEBIAN_MIRROR;
  const pip = Object.entries(egress.registries.env).filter(([name]) => name.startsWith('PIP_'));
  return {
    debianMirrors: main ? async () => ({ main }) : debianMirrorsOfHost,
    variant: main ?? '',
    env: { ...buildVariables(egress.upstream), ...Object.fromEntries(pip), CONDA_CHANNEL: egress.condaChannel },
    certificates: certificateBundle(egress.registries.certificates),
    onProgress,
  };
}

async function openMachines(settings: Settings, data: string, build: BuildSettings): Promise<Machines> {
  const limits = {
    memoryBytes: settings.AGENT_FIX_SANDBOX_MEMORY_MB * MEBIBYTE,
    processes: settings.AGENT_FIX_SANDBOX_PROCESSES,
    diskBytes: settings.AGENT_FIX_SANDBOX_DISK_MB * MEBIBYTE,
  };
  const endpoint = settings.DOCKER_HOST ?? `unix://${DEFAULT_SOCKET}`;
  const socketPath = endpoint.replace(/^unix:\/\//, '');

  async function docker(): Promise<Machines> {
    if (socketPath === endpoint) {
      throw new SandboxUnavailableError(`DOCKER_HOST is ${endpoint}.`, 'Name a Unix socket, as unix:///PATH.');
    }
    // dockerode is slow to load, so it is loaded only when there is an engine to talk to.
    const { openDocker } = await import('../../sandbox/docker/machines.ts');
    const folder = path.join(data, 'sandbox/docker');
    return openDocker({ socketPath, image: settings.AGENT_FIX_SANDBOX_IMAGE, build, folder, limits });
  }

  function bubblewrap(): Promise<Machines> {
    return openBubblewrap({
      folder: path.join(data, 'sandbox'),
      cache: cacheFolder(settings),
      searchPath: settings.PATH,
      toolFolders: settings.AGENT_FIX_TOOLCHAIN_DIRS.map((folder) => path.resolve(folder)),
      build,
      limits,
      cgroup: settings.AGENT_FIX_SANDBOX_CGROUP,
    });
  }

  if (settings.AGENT_FIX_SANDBOX === 'docker') return docker();
  if (settings.AGENT_FIX_SANDBOX === 'bubblewrap' || !existsSync(socketPath)) return bubblewrap();
  return docker().catch((error) => {
    if (!(error instanceof SandboxUnavailableError)) throw error;
    return bubblewrap().catch(() => Promise.reject(error));
  });
}

function egressOptions(settings: Settings, env: NodeJS.ProcessEnv): EgressOptions {
  const credentials = settings.AGENT_FIX_REGISTRY_CREDENTIALS.map((name) => {
    if (env[name]) return [name, env[name]];
    throw new UsageError(
      `AGENT_FIX_REGISTRY_CREDENTIALS names ${name}, which is not set.`,
      'Set it, or remove the name.',
    );
  });
  return {
    folder: path.join(cacheFolder(settings), 'registries'),
    allowedHosts: settings.AGENT_FIX_ALLOWED_HOSTS,
    registries: readRegistrySettings(env, homedir()),
    condaChannel: settings.AGENT_FIX_CONDA_CHANNEL ?? condaChannel(env, homedir()),
    credentials: Object.fromEntries(credentials),
    searchPath: settings.PATH,
    upstream: readProxy(env),
  };
}
