import path from 'node:path/posix';
import picomatch from 'picomatch';
import { HOME, type Sandbox } from '../../../sandbox/sandbox.ts';

const TIMEOUT_MS = 2 * 60_000;
const MAX_LISTING_BYTES = 64 * 2 ** 20;

/** A path or pattern as an action's input gives it, made absolute. */
export function absoluteIn(folder: string, given: string): string {
  return path.resolve(folder, given.trim().replace(/^~(?=\/|$)/, HOME));
}

/** The files in a sandbox that GitHub's glob patterns select: a folder stands for all within, and `!` excludes. */
export async function findFiles(
  sandbox: Sandbox,
  folder: string,
  patterns: readonly string[],
  signal?: AbortSignal,
): Promise<string[]> {
  const rules = patterns
    .flatMap((lines) => lines.split('\n'))
    .map((line) => line.trim())
    .filter(Boolean)
    .map((line) => {
      const glob = absoluteIn(folder, line.replace(/^!/, ''));
      return {
        excludes: line.startsWith('!'),
        root: picomatch.scan(glob).base,
        fits: picomatch([glob, `${glob}/**`], { dot: true }),
      };
    });
  const roots = rules.filter(({ excludes }) => !excludes).map(({ root }) => root);
  if (roots.length === 0) return [];
  const argv = ['find', '-H', ...roots, '-name', '.git', '-prune', '-o', '-xtype', 'f', '-print0'];
  const { stdout } = await sandbox.run({ argv, timeoutMs: TIMEOUT_MS, maxOutputBytes: MAX_LISTING_BYTES, signal });
  const found = [...new Set(stdout.split('\0'))].filter(Boolean).sort();
  return found.filter((file) => rules.findLast(({ fits }) => fits(file))?.excludes === false);
}
