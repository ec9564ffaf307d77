import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { chmod, lstat, mkdir, readFile, rm, stat, symlink, writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { messageOf, UsageError } from '../domain/errors.ts';
import { describeFullDisk } from './redis-faults.ts';

export interface PrivateRedis {
  /** What `new Redis(url)` takes: the path of a Unix socket. */
  url: string;
  /** Stops the server, unless another process that started it with this data folder still uses it. */
  stop(): Promise<void>;
}

const SOCKET = 'redis.sock';
const LOG = 'redis.log';
const HOLDER = 'agent-fix-holder';
const POLL_MS = 20;
const START_LIMIT_MS = 30_000;
/** The kernel allows about 100 bytes, and ioredis reads other characters as parts of a URL. */
const USABLE_SOCKET_PATH = /^[\w./-]{1,100}$/;
const SERVER_SETTINGS = {
  port: '0',
  unixsocket: SOCKET,
  unixsocketperm: '600',
  logfile: LOG,
  save: '',
  appendonly: 'yes',
  // GitHub never retries a delivery that was acknowledged, so the job must be on disk before Redis replies.
  appendfsync: 'always',
  'maxmemory-policy': 'noeviction',
};

function ignore(code: string): (error: NodeJS.ErrnoException) => void {
  return (error) => {
    if (error.code !== code) throw error;
  };
}

/** The socket always lies in `folder`. Where that path is unusable, clients go through a short link to it. */
async function socketPath(folder: string): Promise<string> {
  if (USABLE_SOCKET_PATH.test(path.join(folder, SOCKET))) return path.join(folder, SOCKET);
  const { uid } = userInfo();
  const name = path.join(`agent-fix-${uid}`, createHash('sha256').update(folder).digest('hex').slice(0, 16));
  const link = path.join(USABLE_SOCKET_PATH.test(path.join(tmpdir(), name, SOCKET)) ? tmpdir() : '/tmp', name);
  const links = path.dirname(link);
  await mkdir(links, { mode: 0o700 }).catch(ignore('EEXIST'));
  const found = await lstat(links);
  if (!found.isDirectory() || found.uid !== uid || (found.mode & 0o077) !== 0) {
    throw new UsageError(`${links} is not private to this user.`, 'Remove it, or choose a shorter AGENT_FIX_DATA_DIR.');
  }
  await symlink(folder, link).catch(ignore('EEXIST'));
  return path.join(link, SOCKET);
}

async function answers(socket: string): Promise<boolean> {
  const probe = connect(socket);
  try {
    await once(probe, 'connect');
    return true;
  } catch {
    return false;
  } finally {
    probe.destroy();
  }
}

async function launch(folder: string, socket: string): Promise<void> {
  await rm(path.join(folder, LOG), { force: true });
  const args = Object.entries(SERVER_SETTINGS).flatMap(([name, value]) => [`--${name}`, value]);
  // In its own process group, Ctrl-C does not take the server away from a worker that is winding down.
  const server = spawn('redis-server', args, { cwd: folder, stdio: 'ignore', detached: true });
  await once(server, 'spawn').catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
    throw new UsageError(
      'redis-server is not installed, and REDIS_URL is not set.',
      'Install it (Debian and Ubuntu: apt-get install redis-server; macOS: brew install redis), or set REDIS_URL.',
    );
  });
  server.unref();
  while (!(await answers(socket))) {
    if (server.exitCode !== null || server.signalCode !== null) throw await startFailure(folder);
    await sleep(POLL_MS);
  }
}

async function fullDisk(folder: string): Promise<UsageError | null> {
  const cause = await describeFullDisk(folder);
  return cause === null
    ? null
    : new UsageError(`${cause} Redis cannot run on it.`, 'Free some space. No stored job is lost.');
}

async function startFailure(folder: string): Promise<UsageError> {
  const full = await fullDisk(folder);
  if (full) return full;
  const log = await readFile(path.join(folder, LOG), 'utf8').catch(() => '');
  return new UsageError(
    `The private Redis in ${folder} did not start:\n${log.trim().split('\n').slice(-3).join('\n')}`,
    'Fix what it reports, or set REDIS_URL to use another server.',
  );
}

/** Two servers on one append-only file would ruin it, so one process at a time may launch. */
async function ensureRunning(folder: string, socket: string): Promise<void> {
  const lock = path.join(folder, 'starting');
  while (!(await answers(socket))) {
    try {
      await writeFile(lock, '', { flag: 'wx' });
    } catch (error) {
      ignore('EEXIST')(error as NodeJS.ErrnoException);
      const since = (await stat(lock).catch(() => null))?.mtimeMs ?? Date.now();
      if (Date.now() - since > START_LIMIT_MS) await rm(lock, { force: true });
      await sleep(POLL_MS);
      continue;
    }
    try {
      if (!(await answers(socket))) await launch(folder, socket);
      return;
    } finally {
      await rm(lock, { force: true });
    }
  }
}

/** A named connection marks each process that needs the server. It closes by itself when that process is killed. */
async function hold(folder: string, socket: string): Promise<Redis> {
  await ensureRunning(folder, socket);
  const holder = new Redis(socket, { lazyConnect: true, retryStrategy: null, connectionName: HOLDER });
  holder.on('error', () => undefined);
  await holder.connect().catch(async () => {
    throw await startFailure(folder);
  });
  return holder;
}

async function release(holder: Redis, socket: string): Promise<void> {
  if (holder.status !== 'ready') return;
  await holder.client('SETNAME', 'agent-fix-leaving');
  if (String(await holder.client('LIST')).includes(` name=${HOLDER} `)) return holder.disconnect();
  // A server that shuts down closes the connection instead of replying.
  await holder.shutdown().catch(() => undefined);
  holder.disconnect();
  const deadline = Date.now() + START_LIMIT_MS;
  while (Date.now() < deadline && (await answers(socket))) await sleep(POLL_MS);
}

/**
 * Runs a Redis that only this user can reach, with its data in `<dataFolder>/redis`. A server that is already there,
 * left by a killed process or shared with a live one, is adopted. One that dies is started again, and `report` is told why.
 */
export async function startPrivateRedis(
  dataFolder: string,
  report: (fault: string) => void = () => undefined,
): Promise<PrivateRedis> {
  const folder = path.resolve(dataFolder, 'redis');
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await chmod(folder, 0o700);
  const socket = await socketPath(folder);
  let stopping = false;

  async function holdAndWatch(): Promise<Redis> {
    const holder = await hold(folder, socket);
    holder.once('end', () => {
      if (!stopping) held = holdAgain();
    });
    return holder;
  }

  async function holdAgain(): Promise<Redis | null> {
    let reported = (await fullDisk(folder))?.message ?? 'The private Redis has stopped, and is started again.';
    report(reported);
    while (!stopping) {
      const holder = await holdAndWatch().catch(async (error: unknown) => {
        const fault = messageOf((await fullDisk(folder)) ?? error);
        if (fault !== reported) report(fault);
        reported = fault;
        return sleep(1000, null);
      });
      if (holder) return holder;
    }
    return null;
  }

  let held: Promise<Redis | null> = Promise.resolve(await holdAndWatch());
  return {
    url: socket,
    async stop(): Promise<void> {
      if (stopping) return;
      stopping = true;
      const holder = await held;
      if (holder) await release(holder, socket);
    },
  };
}

/** The URL of the private Redis that is running for this data folder, or null. */
export async function findPrivateRedis(dataFolder: string): Promise<string | null> {
  const socket = await socketPath(path.resolve(dataFolder, 'redis'));
  return (await answers(socket)) ? socket : null;
}
