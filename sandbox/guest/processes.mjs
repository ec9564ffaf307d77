// @ts-check
// Which process belongs to which job. Groups, sessions and variables can all be shed, so each job is marked by its
// limit on file locks: Linux ignores that limit, every child inherits it, and no process can raise it.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

export const LAUNCHER = '/.agent-fix/bin/launch';
const NETWORK_MARKS = 2 ** 30;

/**
 * Jobs with a network get the higher marks, so that no other job can pass for one.
 * @param {number} jobId
 * @param {boolean} hasNetwork
 */
export function markFor(jobId, hasNetwork) {
  return jobId + (hasNetwork ? NETWORK_MARKS : 0);
}

/**
 * The launcher's arguments that run `argv` under a mark. The size of a file is limited, since one call can allocate it.
 * @param {number} mark
 * @param {string[]} argv
 * @param {{ limits: { diskBytes: number }, taskLimit?: number }} settings
 */
export function marked(mark, argv, { limits, taskLimit }) {
  return ['job', `${mark}`, `${2 * limits.diskBytes}`, `${taskLimit ?? 'any'}`, ...argv];
}

/**
 * A process may end at any moment, which makes its files vanish.
 * @template T
 * @param {() => T} read
 * @param {T} fallback
 */
function unlessGone(read, fallback) {
  try {
    return read();
  } catch {
    return fallback;
  }
}

/**
 * @param {number | 'self'} pid
 * @param {string} name
 */
function procFile(pid, name) {
  return unlessGone(() => readFileSync(`/proc/${pid}/${name}`, 'latin1'), '');
}

/**
 * @param {string} text
 * @param {string} name
 */
function field(text, name) {
  return Number(new RegExp(`^${name}:\\s+(\\d+)`, 'm').exec(text)?.[1] ?? 0);
}

/** Every process that a job started, as `{pid, mark}`. */
export function listProcesses() {
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > 1 && pid !== process.pid)
    .map((pid) => ({ pid, mark: Number(/^Max file locks\s+\S+\s+(\d+)/m.exec(procFile(pid, 'limits'))?.[1]) }))
    .filter(({ mark }) => !Number.isNaN(mark));
}

/**
 * @param {number} pid
 * @param {string} name
 */
export function signal(pid, name) {
  unlessGone(() => process.kill(pid, name), false);
}

/**
 * Kills the processes whose mark is `doomed`, and those that they fork meanwhile.
 * @param {(mark: number) => boolean} doomed
 */
export function killMarked(doomed) {
  const killed = new Set();
  for (;;) {
    const found = listProcesses().filter(({ pid, mark }) => doomed(mark) && !killed.has(pid));
    if (found.length === 0) return;
    for (const { pid } of found) {
      signal(pid, 'SIGKILL');
      killed.add(pid);
    }
  }
}

/**
 * Quick to read, but counts pages shared after a fork once for each process.
 * @param {number} pid
 */
export function residentBytes(pid) {
  const status = procFile(pid, 'status');
  return (field(status, 'RssAnon') + field(status, 'RssShmem')) * 1024;
}

/** @param {number} pid */
export function proportionalBytes(pid) {
  const rollup = procFile(pid, 'smaps_rollup');
  return (field(rollup, 'Pss_Anon') + field(rollup, 'Pss_Shmem')) * 1024 || residentBytes(pid);
}

/** @param {number} pid */
export function privateBytes(pid) {
  return field(procFile(pid, 'smaps_rollup'), 'Pss_Anon') * 1024 || residentBytes(pid);
}

/**
 * Includes what its children wrote, once it has waited for them.
 * @param {number} pid
 */
export function writtenBytes(pid) {
  return field(procFile(pid, 'io'), 'write_bytes');
}

/**
 * The process with this mark that holds the other end of a loopback connection.
 * @param {import('node:net').Socket} socket
 * @param {number} mark
 */
export function peerOf(socket, mark) {
  const port = (number = 0) => `0100007F:${number.toString(16).toUpperCase().padStart(4, '0')}`;
  const links = `${procFile('self', 'net/tcp')}${procFile('self', 'net/tcp6')}`
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, local, remote]) => local?.endsWith(port(socket.remotePort)) && remote?.endsWith(port(socket.localPort)))
    .map((columns) => `socket:[${columns[9]}]`);
  /** @param {number} pid */
  const holdsIt = (pid) =>
    unlessGone(() => readdirSync(`/proc/${pid}/fd`), []).some((fd) =>
      links.includes(unlessGone(() => readlinkSync(`/proc/${pid}/fd/${fd}`), '')),
    );
  return listProcesses().find((candidate) => candidate.mark === mark && holdsIt(candidate.pid))?.pid;
}

/**
 * The first words of the command lines of a process and its ancestors, nearest first.
 * @param {number} pid
 */
export function lineageOf(pid) {
  const words = [];
  for (let at = pid; at > 1 && at !== process.pid && words.length < 60; at = field(procFile(at, 'status'), 'PPid')) {
    words.push(...procFile(at, 'cmdline').split(/[\0 ]/, 3));
  }
  return words.map((word) => word.slice(-200));
}
