import { readFileSync, readlinkSync } from 'node:fs';
import { hasCode } from './errors.ts';

/** No run lasts this long, so a sandbox of this age is dead even if its worker cannot be seen from here. */
const LONGEST_LIFE_MS = 24 * 60 * 60 * 1000;

function fromProc(read: () => string | undefined): string {
  try {
    return read()?.replace(/\W/g, '') || '0';
  } catch {
    return '0';
  }
}

/** Tells a process from a later one with the same id. */
function startTime(pid: number): string {
  return fromProc(() => readFileSync(`/proc/${pid}/stat`, 'latin1').split(') ').at(-1)?.split(' ')[19]);
}

/** Process ids mean something only within one boot and one namespace. */
function processTable(): string {
  const boot = fromProc(() => readFileSync('/proc/sys/kernel/random/boot_id', 'latin1').slice(0, 8));
  return boot + fromProc(() => readlinkSync('/proc/self/ns/pid').replace(/\D/g, ''));
}

/** A name for a new sandbox that says which worker process owns it. */
export function newSandboxId(): string {
  const random = crypto.randomUUID().slice(0, 8);
  return [processTable(), process.pid, startTime(process.pid), Date.now().toString(36), random].join('-');
}

export function ownerHasDied(sandboxId: string): boolean {
  const [table, pid, started, created = '0'] = sandboxId.split('-');
  if (table !== processTable()) return Date.now() - Number.parseInt(created, 36) > LONGEST_LIFE_MS;
  try {
    process.kill(Number(pid), 0);
  } catch (error) {
    return hasCode(error, 'ESRCH');
  }
  return startTime(Number(pid)) !== started;
}
