import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { packageFile } from '../../../src/domain/package-file.ts';
import { listTree, SUBMODULE_MODE } from '../../code/git/trees.ts';
import { isCode, isLockfile, roleOf } from '../../languages/file-roles.ts';
import type { Workspace } from '../../replay/environment/workspace.ts';

const LIMITS = { timeoutMs: 120_000, maxOutputBytes: 64 * 2 ** 20 };

/** How the checkout differs from its commit: each changed file's content id, or null where it is gone. */
export type Footprint = ReadonlyMap<string, string | null>;

/** Reports and logs come and go with a test run. Code and the tools' settings could change what the tests do. */
function couldSteerChecks(path: string): boolean {
  return isCode(path) || ['runner', 'lint', 'build', 'manifest'].includes(roleOf(path));
}

export async function footprintOf({ sandbox, environment }: Workspace, commit: string): Promise<Footprint> {
  const tracked = (await listTree(environment.repository, commit)).filter(({ mode }) => mode !== SUBMODULE_MODE);
  const committed = new Map(tracked.map(({ path, id }) => [path, id]));
  const listing = ['git', 'ls-files', '-z', '--cached', '--others', '--exclude-per-directory=.gitignore'];
  const present = (await sandbox.run({ argv: listing, ...LIMITS })).stdout.split('\0');
  const paths = [
    ...committed.keys(),
    ...present.filter((path) => path && !committed.has(path) && couldSteerChecks(path)),
  ];
  const { stdout } = await sandbox.run({
    argv: [sandbox.nodePath, '-e', readFileSync(packageFile('worker/agent/setup/guest/fingerprint.cjs'), 'utf8')],
    stdin: JSON.stringify({ paths, algorithm: commit.length === 64 ? 'sha256' : 'sha1' }),
    ...LIMITS,
  });
  const ids = z.array(z.string().nullable()).length(paths.length).parse(JSON.parse(stdout));
  const found = paths.map((path, index): [string, string | null] => [path, ids[index] ?? null]);
  return new Map(found.filter(([path, id]) => id !== (committed.get(path) ?? null)));
}

/** The files that differ with the recipe, and not so without it. An install may bring a lockfile up to date. */
export function changedByRecipe(withRecipe: Footprint, without: Footprint): string[] {
  const changed = [...withRecipe].filter(([path, id]) => !without.has(path) || without.get(path) !== id);
  return changed.map(([path]) => path).filter((path) => !isLockfile(path));
}
