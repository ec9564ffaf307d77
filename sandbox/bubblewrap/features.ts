import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { SandboxUnavailableError } from '../errors.ts';
import { USER_ID } from '../guest-setup.ts';

const ISOLATION = [
  // Its own users, processes, network, host name and IPC.
  ['--unshare-all', '--unshare-user', '--uid', `${USER_ID}`, '--gid', `${USER_ID}`, '--hostname', 'sandbox'],
  ['--cap-drop', 'ALL'],
  // No keystrokes can be pushed into the worker's terminal.
  ['--new-session'],
  ['--die-with-parent'],
].flat();

export interface Features {
  program: string;
  isolation: string[];
  overlay: boolean;
}

/** Tries bubblewrap for real, in a folder on the file system that will hold the layers. */
export async function detectFeatures(searchPath: readonly string[], trialFolder: string): Promise<Features> {
  const program = [...searchPath, '/usr/bin'].map((folder) => path.join(folder, 'bwrap')).find(existsSync);
  if (!program) {
    throw process.platform === 'linux'
      ? new SandboxUnavailableError('bubblewrap is not installed.', 'Run: sudo apt-get install bubblewrap')
      : new SandboxUnavailableError('bubblewrap runs only on Linux.', 'Install Docker and start it.');
  }
  const [lower, upper, work] = [`${trialFolder}/lower`, `${trialFolder}/upper`, `${trialFolder}/work`];
  await Promise.all([lower, upper, work].map((folder) => mkdir(folder, { recursive: true, mode: 0o700 })));
  const overlayMount = ['--overlay-src', lower, '--overlay', upper, work, lower];
  // Nested user namespaces would open much more of the kernel to the sandbox. Releases before 0.8 cannot forbid them.
  const strict = [...ISOLATION, '--disable-userns'];
  let complaint = '';
  for (const overlay of [true, false]) {
    for (const isolation of [strict, ISOLATION]) {
      const trial = [...isolation, '--ro-bind', '/', '/', '--proc', '/proc', ...(overlay ? overlayMount : []), 'true'];
      try {
        await promisify(execFile)(program, trial, { env: { PATH: '/usr/bin:/bin' } });
        return { program, isolation, overlay };
      } catch (error) {
        complaint = (error as { stderr?: string }).stderr?.trim() || String(error);
      }
    }
  }
  throw new SandboxUnavailableError(`bubblewrap cannot start a sandbox: ${complaint}`, namespaceRemedy(readTrimmed));
}

function readTrimmed(file: string): string | null {
  return existsSync(file) ? readFileSync(file, 'utf8').trim() : null;
}

/** Says why this machine refuses user namespaces. */
export function namespaceRemedy(read: (file: string) => string | null): string {
  if (read('/proc/sys/kernel/apparmor_restrict_unprivileged_userns') === '1') {
    return [
      'Ubuntu lets a program create user namespaces only if an AppArmor profile allows it. Run:',
      `echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' | sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap`,
    ].join('\n');
  }
  if (read('/proc/sys/kernel/unprivileged_userns_clone') === '0') {
    return 'User namespaces are off. Run: sudo sysctl kernel.unprivileged_userns_clone=1';
  }
  if (read('/proc/sys/user/max_user_namespaces') === '0') {
    return 'User namespaces are off. Run: sudo sysctl user.max_user_namespaces=15000';
  }
  if (read('/.dockerenv') !== null || read('/run/.containerenv') !== null) {
    return "This container may not create user namespaces. Give it a Docker engine's socket, as compose.yaml does.";
  }
  return 'Allow unprivileged user namespaces, or start a Docker engine.';
}
