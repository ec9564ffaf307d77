import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { SandboxDriver } from '../sandbox/sandbox.ts';

export interface SandboxRatios {
  timesBareSpawn: number;
  /** Only for the Docker driver. */
  timesFasterThanDockerExec?: number;
}

const run = promisify(execFile);

/** The median time of each action. They take turns, so that a busy machine slows them alike. */
async function medians(actions: (() => Promise<unknown>)[], rounds: number): Promise<number[]> {
  const samples = actions.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, action] of actions.entries()) {
      const start = performance.now();
      await action();
      samples[index]?.push(performance.now() - start);
    }
  }
  return samples.map((times) => times.sort((a, b) => a - b)[rounds >> 1] ?? Number.NaN);
}

/** What one command costs in a sandbox. `dockerHost` is the endpoint of a Docker driver's engine. */
export async function benchSandbox(driver: SandboxDriver, dockerHost?: string): Promise<SandboxRatios> {
  const sandbox = await driver.start();
  try {
    const inSandbox = (): Promise<unknown> => sandbox.run({ argv: ['true'], timeoutMs: 60_000 });
    const [bare = 0, inside = 0] = await medians([() => run('true'), inSandbox], 201);
    if (driver.name !== 'docker' || !dockerHost) return { timesBareSpawn: inside / bare };

    const docker = (...args: string[]): Promise<{ stdout: string }> => run('docker', ['--host', dockerHost, ...args]);
    const mounts = await sandbox.run({ argv: ['cat', '/proc/self/mountinfo'], timeoutMs: 60_000 });
    const container = /containers\/([\da-f]{64})/.exec(mounts.stdout)?.[1] ?? '';
    const [exec = 0, channel = 0] = await medians([() => docker('exec', container, 'true'), inSandbox], 21);
    return { timesBareSpawn: inside / bare, timesFasterThanDockerExec: exec / channel };
  } finally {
    await sandbox.close();
  }
}
