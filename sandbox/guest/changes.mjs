// @ts-check
// What this sandbox has written. Changing a file renews its ctime, which no job can set back.
import { chmodSync, lstatSync, readdirSync } from 'node:fs';
import { setImmediate as letOthersRun } from 'node:timers/promises';

/** File times come from a coarser clock. */
const STARTED_AT = Date.now() - 50;
const OTHER_FILE_SYSTEMS = new Set(['/.agent-fix', '/dev', '/proc', '/sys']);
const OWNER_MAY_LIST = 0o500;

/**
 * Visits each file and folder that has changed since the sandbox started, even in folders that were closed. Paths are
 * bytes, since a name need not be valid text.
 * @param {(file: Buffer, stats: import('node:fs').Stats) => void} visit
 * @param {Buffer} folder
 */
export async function visitChanges(visit, folder = Buffer.from('/')) {
  await letOthersRun();
  for (const name of unlessOutOfReach(() => readdirSync(folder, 'buffer')) ?? []) {
    const file = Buffer.concat([folder, name]);
    const stats = unlessOutOfReach(() => lstatSync(file));
    if (!stats || OTHER_FILE_SYSTEMS.has(String(file))) continue;
    if (stats.ctimeMs >= STARTED_AT) visit(file, stats);
    if (!stats.isDirectory()) continue;
    const isClosed = (stats.mode & OWNER_MAY_LIST) !== OWNER_MAY_LIST;
    if (isClosed) unlessOutOfReach(() => chmodSync(file, stats.mode | OWNER_MAY_LIST));
    await visitChanges(visit, Buffer.concat([file, Buffer.from('/')]));
    if (isClosed) unlessOutOfReach(() => chmodSync(file, stats.mode));
  }
}

/**
 * A job may remove a file at any moment.
 * @template T
 * @param {() => T} action
 */
function unlessOutOfReach(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}
