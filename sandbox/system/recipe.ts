import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { SandboxUnavailableError } from '../errors.ts';
import { SANDBOX_FOLDER } from '../guest-setup.ts';

export const DEBIAN_RELEASE = 'trixie';
/** Each is a folder whose `install.sh` runs as root on what the earlier ones left. The slowest come first. */
export const STAGES = ['1-packages', '2-runtime', '3-settings'] as const;
export const SYSTEM_FOLDER = path.join(SANDBOX_FOLDER, 'system');

/** How a build, which runs no repository's code, reaches the operator's mirrors. */
export interface BuildSettings {
  /** Replace the archives that Debian's own tools would use. */
  debianMirrors(): Promise<DebianMirrors>;
  /** Sets apart systems that were built for different mirrors. */
  variant: string;
  /** The proxy, the certificates' path, pip's index and the conda channel. */
  env: Readonly<Record<string, string>>;
  certificates: string;
  onProgress(line: string): void;
}

export interface DebianMirrors {
  main?: string;
  security?: string;
}

export function aptSources({ main, security }: DebianMirrors): string {
  if (!main) return '';
  const archives = [`${main} ${DEBIAN_RELEASE}`, ...(security ? [`${security} ${DEBIAN_RELEASE}-security`] : [])];
  return archives.map((archive) => `deb ${archive} main`).join('\n');
}

/** The files directly in a folder, by name. */
export function filesIn(folder: string): [string, Buffer][] {
  const names = readdirSync(folder, { withFileTypes: true }).flatMap((entry) => (entry.isFile() ? [entry.name] : []));
  return names.sort().map((name) => [name, readFileSync(path.join(folder, name))]);
}

export function digest(...parts: readonly (string | Buffer)[]): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(part).update('\0');
  return hash.digest('hex').slice(0, 16);
}

export function buildFailure(output: string): SandboxUnavailableError {
  return new SandboxUnavailableError(
    `The sandbox's base system could not be built:\n${output.trim().split('\n').slice(-12).join('\n')}`,
    'The build needs Debian, PyPI and conda-forge. Behind a mirror, set AGENT_FIX_DEBIAN_MIRROR, PIP_INDEX_URL and AGENT_FIX_CONDA_CHANNEL.',
  );
}
