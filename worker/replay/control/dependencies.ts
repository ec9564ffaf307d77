import { readFileSync } from 'node:fs';
import { z } from 'zod';
import type { ReleaseChange } from '../../../src/domain/drift.ts';
import { packageFile } from '../../../src/domain/package-file.ts';
import type { Workspace } from '../environment/workspace.ts';

export const dependencySchema = z.object({ name: z.string().max(300), version: z.string().max(100) });
export type Dependency = z.infer<typeof dependencySchema>;

/** The npm and Python packages that are installed. The job may have left anything there, so a bad answer is no list. */
export async function listDependencies({ sandbox, env }: Workspace): Promise<Dependency[]> {
  const { stdout } = await sandbox.run({
    argv: [sandbox.nodePath, '-'],
    stdin: readFileSync(packageFile('worker/replay/drift/guest/list-dependencies.cjs')),
    env: { PATH: env.PATH ?? '' },
    timeoutMs: 60_000,
  });
  try {
    return z.array(dependencySchema).parse(JSON.parse(stdout));
  } catch {
    return [];
  }
}

function versionsOf(dependencies: readonly Dependency[]): Map<string, string> {
  const versions = new Map<string, string[]>();
  for (const { name, version } of dependencies) versions.set(name, [...(versions.get(name) ?? []), version]);
  return new Map([...versions].map(([name, all]) => [name, all.sort().join(', ')]));
}

/** Packages that were added or removed count only where none was updated, as they come and go with an update. */
export function changesBetween(earlier: readonly Dependency[], later: readonly Dependency[]): ReleaseChange[] {
  const [before, after] = [versionsOf(earlier), versionsOf(later)];
  const changes = [...new Set([...before.keys(), ...after.keys()])]
    .sort()
    .map((name) => ({ name, from: before.get(name) ?? null, to: after.get(name) ?? null }))
    .filter(({ from, to }) => from !== to);
  const releases = changes.filter(({ from, to }) => from !== null && to !== null);
  return releases.length > 0 ? releases : changes;
}
