import { createRequire } from 'node:module';
import path from 'node:path';
import { HOME } from './sandbox.ts';

/** The folder of this module's uncompiled files, from the sources and from `dist/` alike. */
export const SANDBOX_FOLDER = path.join(
  path.dirname(createRequire(import.meta.url).resolve('agent-fix/package.json')),
  'sandbox',
);
/** Where the sandbox sees `guest/`. */
export const GUEST_FOLDER = '/opt/agent-fix';
export const USER_ID = 1000;

/** For all the processes of one sandbox together. */
export interface ResourceLimits {
  memoryBytes: number;
  processes: number;
}

export const DEFAULT_RESOURCE_LIMITS: ResourceLimits = { memoryBytes: 4096 * 2 ** 20, processes: 512 };

/**
 * Limits for the kernel, which catch what is too quick for the supervisor's watchdog. They are wider, so that the
 * watchdog usually comes first and can name the reason. The kernel counts threads as tasks.
 */
export function kernelLimits({ memoryBytes, processes }: ResourceLimits): { memoryBytes: number; tasks: number } {
  return { memoryBytes: Math.ceil(memoryBytes * 1.125) + 512 * 2 ** 20, tasks: processes * 8 };
}

export function supervisorCommand(
  nodePath: string,
  settings: { limits: ResourceLimits; taskLimit?: number },
): string[] {
  return [nodePath, `${GUEST_FOLDER}/supervisor.mjs`, JSON.stringify(settings)];
}

/** Toolchains keep their caches under `HOME` unless told otherwise, so little needs saying. */
export const BASE_ENV: Readonly<Record<string, string>> = {
  HOME,
  USER: 'sandbox',
  LANG: 'C.UTF-8',
  CARGO_HOME: `${HOME}/.cargo`,
  GOPATH: `${HOME}/go`,
};

export function accountFiles(): Record<string, string> {
  return {
    '/etc/passwd': [
      'root:x:0:0:root:/root:/bin/sh',
      `sandbox:x:${USER_ID}:${USER_ID}:sandbox:${HOME}:/bin/bash`,
      'nobody:x:65534:65534:nobody:/nonexistent:/usr/sbin/nologin\n',
    ].join('\n'),
    '/etc/group': `root:x:0:\nsandbox:x:${USER_ID}:\nnogroup:x:65534:\n`,
  };
}
