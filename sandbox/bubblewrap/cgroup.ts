import { mkdir, readdir, rmdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { SandboxUnavailableError } from '../errors.ts';
import { kernelLimits, type ResourceLimits } from '../guest-setup.ts';
import { ownerHasDied } from '../owner.ts';

const PREFIX = 'sandbox.';

/** Puts a process into a new, limited child of a cgroup (version 2) that was delegated to the worker. */
export async function confine(parent: string, sandboxId: string, pid: number, limits: ResourceLimits): Promise<void> {
  const { memoryBytes, tasks } = kernelLimits(limits);
  const group = path.join(parent, PREFIX + sandboxId);
  try {
    await writeFile(path.join(parent, 'cgroup.subtree_control'), '+memory +pids', { flag: 'r+' });
    await mkdir(group);
    await writeFile(path.join(group, 'memory.max'), `${memoryBytes}`);
    await writeFile(path.join(group, 'pids.max'), `${tasks}`);
    await writeFile(path.join(group, 'cgroup.procs'), `${pid}`);
  } catch (error) {
    throw new SandboxUnavailableError(
      `Cannot limit a sandbox in the cgroup ${parent}: ${(error as Error).message}`,
      'Set AGENT_FIX_SANDBOX_CGROUP to a delegated cgroup that holds no process itself, or unset it.',
    );
  }
}

/** Removes this sandbox's group and those of dead workers. One that is still emptying is left for a later sweep. */
export async function releaseGroups(parent: string, sandboxId: string): Promise<void> {
  const names = await readdir(parent).catch(() => []);
  const ids = names.filter((name) => name.startsWith(PREFIX)).map((name) => name.slice(PREFIX.length));
  for (const id of ids.filter((other) => other === sandboxId || ownerHasDied(other))) {
    await rmdir(path.join(parent, PREFIX + id)).catch(() => {});
  }
}
