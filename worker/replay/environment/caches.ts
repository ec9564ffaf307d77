import type { Sandbox } from '../../../sandbox/sandbox.ts';
import { oneLine } from '../../../src/domain/text.ts';
import type { Handover } from '../workflow/step-state.ts';
import { ARCHIVE, ARCHIVE_TIMEOUT_MS, type Artifact, type JobArtifacts, MAX_ARTIFACT_BYTES } from './artifacts.ts';

// A cache that hands files from one job to the next travels as an artifact. It is known by its paths, not its key.

type Inputs = Record<string, string>;

/** No artifact's name may hold a colon. */
const PREFIX = 'cache:';
const PACK = `shopt -s globstar nullglob; IFS=$'\\n'; cd "$1" && tar --zstd --ignore-failed-read -cf "$0" -- $2`;

function pathsOf({ path = '' }: Inputs): string {
  return path.trim().replace(/\s*\n\s*/g, '\n');
}

export function cacheName(inputs: Inputs): string {
  return PREFIX + pathsOf(inputs);
}

export function isCache(name: string): boolean {
  return name.startsWith(PREFIX);
}

export async function saveCache(inputs: Inputs, folder: string, sandbox: Sandbox): Promise<Artifact | null> {
  const argv = ['bash', '-c', PACK, ARCHIVE, folder, pathsOf(inputs)];
  const { exitCode } = await sandbox.run({ argv, timeoutMs: ARCHIVE_TIMEOUT_MS });
  const content = exitCode === 0 && (await sandbox.readFile(ARCHIVE, MAX_ARTIFACT_BYTES).catch(() => null));
  return content ? { name: cacheName(inputs), format: 'tar', content } : null;
}

export async function restoreCache(
  inputs: Inputs,
  folder: string,
  sandbox: Sandbox,
  artifacts: JobArtifacts | undefined,
): Promise<{ handover?: Handover; output?: string; obstacle?: string }> {
  const paths = oneLine(pathsOf(inputs), 100);
  const [cache] = (await artifacts?.download((name) => name === cacheName(inputs), true)) ?? [];
  if (!cache) {
    const isRequired = inputs['fail-on-cache-miss'] === 'true';
    return isRequired ? { obstacle: `No job that can run here saves the cache of ${paths}.` } : {};
  }
  await sandbox.writeFile(ARCHIVE, cache.content);
  const argv = ['tar', '-xf', ARCHIVE, '-C', folder];
  const { exitCode, output } = await sandbox.run({ argv, timeoutMs: ARCHIVE_TIMEOUT_MS });
  if (exitCode !== 0) return { obstacle: `The cache of ${paths} could not be unpacked.`, output };
  return { handover: { outputs: { 'cache-hit': 'true' } } };
}
