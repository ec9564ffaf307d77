// @ts-check
import { readFileSync, statfsSync } from 'node:fs';
import { visitChanges } from './changes.mjs';
import { listProcesses, privateBytes, proportionalBytes, residentBytes, writtenBytes } from './processes.mjs';

/**
 * @typedef {{ memoryBytes: number, processes: number, diskBytes: number }} Limits
 * @typedef {(mark: number, reason: 'memory' | 'processes' | 'disk') => void} Stop
 * @typedef {{ pid: number, mark: number }[]} Processes
 */

const INTERVAL_MS = 100;
/** Left free whatever the limit, so that the worker and its Redis can go on. */
const RESERVE_BYTES = 512 * 2 ** 20;
/** What a command may still write in a sandbox that is at its limit, as when it cleans up. */
const SLACK_BYTES = 8 * 2 ** 20;

/**
 * The mark that uses the most, if all together use more than `limit`.
 * @param {number} limit
 * @param {Processes} processes
 * @param {(pid: number) => number} weigh
 */
function heaviestOver(limit, processes, weigh) {
  /** @type {Map<number, number>} */
  const byMark = new Map();
  for (const { pid, mark } of processes) byMark.set(mark, (byMark.get(mark) ?? 0) + weigh(pid));
  if ([...byMark.values()].reduce((sum, weight) => sum + weight, 0) <= limit) return undefined;
  return [...byMark].sort((a, b) => b[1] - a[1])[0]?.[0];
}

/** Memory that stays taken when no process maps it: files in /dev/shm, and System V segments. */
function sharedBytes() {
  const { blocks, bfree, bsize } = statfsSync('/dev/shm');
  const [header = [], ...segments] = readFileSync('/proc/sysvipc/shm', 'latin1')
    .split('\n')
    .map((line) => line.trim().split(/\s+/));
  const resident = segments.map((columns) => Number(columns[header.indexOf('rss')] ?? 0));
  return resident.reduce((sum, bytes) => sum + bytes, (blocks - bfree) * bsize);
}

/**
 * @param {number} limit
 * @param {Stop} stop
 */
function memoryCheck(limit, stop) {
  let sharedBefore = 0;
  /** @param {Processes} processes */
  return (processes) => {
    const shared = sharedBytes();
    const hasGrown = shared > sharedBefore;
    sharedBefore = shared;
    // A sandbox that is full of such files must still be able to run the command that removes them.
    const room = Math.max(limit - shared, hasGrown ? 0 : 4 * SLACK_BYTES);
    if (heaviestOver(room, processes, residentBytes) === undefined) return;
    // A mapped file is counted among the shared bytes or with its processes, never both.
    const bloated = heaviestOver(limit, processes, proportionalBytes) ?? heaviestOver(room, processes, privateBytes);
    if (bloated !== undefined) stop(bloated, 'memory');
  };
}

function freeBytes() {
  const { bavail, bsize } = statfsSync('/tmp');
  return bavail * bsize;
}

/**
 * Counting files is slow, so it waits until the disk has lost as much space as the sandbox may still take.
 * @param {number} limit
 * @param {Stop} stop
 */
function diskCheck(limit, stop) {
  let mostFree = freeBytes();
  let room = limit;
  let used = 0;
  let isCounting = false;

  /** @param {number} least */
  const stopWriter = (least) => {
    const writer = heaviestOver(least, listProcesses(), writtenBytes);
    if (writer !== undefined) stop(writer, 'disk');
  };

  async function count() {
    let bytes = 0;
    const inodes = new Set();
    await visitChanges((_file, { ino, nlink, blocks }) => {
      if (nlink === 1 || !inodes.has(ino)) bytes += blocks * 512;
      if (nlink > 1) inodes.add(ino);
    });
    if (bytes > limit && bytes > used + SLACK_BYTES) stopWriter(-1);
    used = bytes;
    room = Math.max(limit - used, 2 * SLACK_BYTES);
    isCounting = false;
  }

  return () => {
    const free = freeBytes();
    if (free < RESERVE_BYTES && free < mostFree) stopWriter(SLACK_BYTES);
    mostFree = Math.max(mostFree, free);
    if (isCounting || mostFree - free <= room) return;
    mostFree = free;
    isCounting = true;
    void count();
  };
}

/**
 * Stops the heaviest job whenever the sandbox is over a limit.
 * @param {Limits} limits
 * @param {Stop} stop
 */
export function watchLimits(limits, stop) {
  const checkMemory = memoryCheck(limits.memoryBytes, stop);
  const checkDisk = diskCheck(limits.diskBytes, stop);
  setInterval(() => {
    const processes = listProcesses();
    const crowded = heaviestOver(limits.processes, processes, () => 1);
    if (crowded !== undefined) return stop(crowded, 'processes');
    checkMemory(processes);
    checkDisk();
  }, INTERVAL_MS);
}
