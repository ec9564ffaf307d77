import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { type GitHub, startGitHub } from '../../demo/github/index.ts';
import { packageFile } from '../../src/domain/package-file.ts';
import { countAllJobs } from '../../src/queue/queues.ts';
import { openState, type State } from '../../src/queue/state.ts';
import { createLog } from '../../src/server/log.ts';

/** The built command, a Redis and the GitHub stand-in, each of which a benchmark may disturb. */
export interface Rig {
  github: GitHub;
  state: State;
  folder: string;
  /** Starts a Node program, and resolves with the webhook address that it logs. */
  listen(args: readonly string[]): Promise<string>;
  startWorker(): ChildProcess;
  /** Kills Redis and starts it again on its append-only file. */
  restartRedis(): Promise<void>;
  isIdle(): Promise<boolean>;
  /** Ends every process with SIGTERM, as an operator would. */
  stop(): Promise<void>;
}

export const SERVE = [packageFile('dist/cli/main.js'), 'serve', '--no-worker'];

export async function end(child: ChildProcess, signal: NodeJS.Signals): Promise<void> {
  if (child.exitCode === null && child.signalCode === null && child.kill(signal)) await once(child, 'exit');
}

export async function until(condition: () => boolean | Promise<boolean>, timeoutMs: number): Promise<boolean> {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(100)) {
    if (await condition()) return true;
  }
  return false;
}

export async function startRig(settings: Record<string, string> = {}): Promise<Rig> {
  const github = await startGitHub();
  const folder = await mkdtemp(path.join(tmpdir(), 'agent-fix-bench-'));
  const socket = path.join(folder, 'redis.sock');
  const own = { REDIS_URL: socket, PORT: '0', AGENT_FIX_DATA_DIR: folder, AGENT_FIX_SANDBOX: 'bubblewrap' };
  const env = { ...process.env, ...github.env, ...own, ...settings };
  const children: ChildProcess[] = [];

  function startRedis(): ChildProcess {
    const args = ['--port', '0', '--unixsocket', socket, '--appendonly', 'yes', '--appendfsync', 'always'];
    return spawn('redis-server', args, { cwd: folder, stdio: 'ignore' });
  }

  let redis = startRedis();
  const state = openState(socket, createLog('silent'));
  const redisAnswers = (): Promise<boolean> => until(() => state.redis.ping().then(Boolean, () => false), 60_000);
  await redisAnswers();

  return {
    github,
    state,
    folder,

    listen(args: readonly string[]): Promise<string> {
      const child = spawn(process.execPath, args, { env, stdio: ['ignore', 'ignore', 'pipe'] });
      children.push(child);
      return new Promise((resolve, reject) => {
        child.once('exit', () => reject(new Error(`${args.join(' ')} ended before it listened`)));
        createInterface(child.stderr).on('line', (line) => {
          const address = /"webhooks":"([^"]+)"/.exec(line)?.[1];
          if (address) resolve(address);
        });
      });
    },

    startWorker(): ChildProcess {
      const args = [packageFile('dist/cli/main.js'), 'worker'];
      const child = spawn(process.execPath, args, { env: { LOG_LEVEL: 'error', ...env }, stdio: ['ignore', 2, 2] });
      children.push(child);
      return child;
    },

    async restartRedis(): Promise<void> {
      await end(redis, 'SIGKILL');
      redis = startRedis();
      await redisAnswers();
    },

    async isIdle(): Promise<boolean> {
      const { waiting, active, delayed } = await countAllJobs(state.queues);
      return waiting + active + delayed === 0 && (await state.runs.listAll()).length === 0;
    },

    async stop(): Promise<void> {
      await Promise.all(children.map((child) => end(child, 'SIGTERM')));
      state.close();
      await Promise.all([end(redis, 'SIGTERM'), github.stop()]);
      await rm(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
