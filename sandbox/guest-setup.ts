import { createRequire } from 'node:module';
import { totalmem } from 'node:os';
import path from 'node:path';
import { HOME } from './sandbox.ts';

/** The folder of this module's uncompiled files, from the sources and from `dist/` alike. */
export const SANDBOX_FOLDER = path.join(
  path.dirname(createRequire(import.meta.url).resolve('agent-fix/package.json')),
  'sandbox',
);
/** A read-only mount. Being at the top of the root, it has no parent that a job could move. */
export const OWN_FOLDER = '/.agent-fix';
/** Where the sandbox sees `guest/`. */
export const GUEST_FOLDER = `${OWN_FOLDER}/guest`;
/** The packages that all sandboxes share. Only a builder may write here. */
export const STORE_FOLDER = `${OWN_FOLDER}/store`;
export const NODE_PATH = `${OWN_FOLDER}/node/bin/node`;
export const USER_ID = 1000;

/** For all the processes of one sandbox together. */
export interface ResourceLimits {
  memoryBytes: number;
  processes: number;
  /** What it may write, beyond the layer that it started from. */
  diskBytes: number;
}

const GIBIBYTE = 2 ** 30;

export const DEFAULT_RESOURCE_LIMITS: ResourceLimits = {
  // GitHub's runners have up to 16 GiB. A third leaves room for two runs and the worker.
  memoryBytes: Math.min(Math.max(Math.floor(totalmem() / 3 / GIBIBYTE), 4), 16) * GIBIBYTE,
  processes: 512,
  diskBytes: 20_480 * 2 ** 20,
};

/**
 * Limits for the kernel, which catch what is too quick for the supervisor's watchdog. They are wider, so that the
 * watchdog usually comes first and can name the reason. The kernel counts threads as tasks.
 */
export function kernelLimits({ memoryBytes, processes }: ResourceLimits): { memoryBytes: number; tasks: number } {
  return { memoryBytes: Math.ceil(memoryBytes * 1.125) + 512 * 2 ** 20, tasks: processes * 8 };
}

/** No file that a job can write has a part in this: see system/2-runtime/install.sh. */
export function supervisorCommand(settings: { limits: ResourceLimits; taskLimit?: number }): string[] {
  const loader = [`${OWN_FOLDER}/bin/loader`, '--inhibit-cache', '--library-path', `${OWN_FOLDER}/lib`];
  return [
    ...[`${OWN_FOLDER}/bin/launch`, 'init', ...loader],
    NODE_PATH,
    '--openssl-config=/dev/null',
    `${GUEST_FOLDER}/supervisor.mjs`,
    JSON.stringify(settings),
  ];
}

export const SYSTEM_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
const PNPM_HOME = `${HOME}/.local/share/pnpm`;

/** Toolchains keep their caches under `HOME` unless told otherwise, so little needs saying. */
export function baseEnv(systemPath = SYSTEM_PATH): Record<string, string> {
  return {
    HOME,
    USER: 'runner',
    LANG: 'C.UTF-8',
    // Otherwise .NET maps its code through a sparse file far beyond the limit on a file's size.
    DOTNET_EnableWriteXorExecute: '0',
    PATH: [`${HOME}/.local/bin`, PNPM_HOME, `${PNPM_HOME}/bin`, systemPath, '/opt/node/bin'].join(':'),
    CARGO_HOME: `${HOME}/.cargo`,
    DEBIAN_FRONTEND: 'noninteractive',
    GOPATH: `${HOME}/go`,
    PNPM_HOME,
  };
}
