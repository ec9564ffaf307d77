import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { SandboxUnavailableError } from '../errors.ts';
import { HOST_PATH, prepareLaunch } from './command.ts';
import { sandboxFilter } from './seccomp.ts';

/** Finds bubblewrap and tries it for real, in a folder on the file system that will hold the layers. */
export async function findBubblewrap(searchPath: readonly string[], trialFolder: string): Promise<string> {
  const program = [...searchPath, '/usr/bin'].map((folder) => path.resolve(folder, 'bwrap')).find(existsSync);
  if (!program) {
    throw process.platform === 'linux'
      ? new SandboxUnavailableError('bubblewrap is not installed.', 'Run: sudo apt-get install bubblewrap')
      : new SandboxUnavailableError('bubblewrap runs only on Linux.', 'Install Docker and start it.');
  }
  await Promise.all(
    ['dev', 'proc', 'tmp'].map((name) => mkdir(`${trialFolder}/lower/${name}`, { recursive: true, mode: 0o700 })),
  );
  const { options, command } = await prepareLaunch(program, {
    folder: trialFolder,
    below: [`${trialFolder}/lower`],
    filter: sandboxFilter(),
    // There is no base system yet, and `true` has to come from somewhere.
    options: ['--ro-bind', '/', '/'],
    command: ['true'],
  });
  try {
    await promisify(execFile)(program, [...options, ...command], { env: { PATH: HOST_PATH } });
    return program;
  } catch (error) {
    const complaint = (error as { stderr?: string }).stderr?.trim() || String(error);
    const remedy = complaint.startsWith('mount:') ? OVERLAY_REMEDY : namespaceRemedy(readTrimmed);
    throw new SandboxUnavailableError(`bubblewrap cannot start a sandbox: ${complaint}`, remedy);
  }
}

const OVERLAY_REMEDY =
  'Overlay mounts need Linux 5.11 or later, and AGENT_FIX_DATA_DIR on a local file system such as ext4, XFS or Btrfs.';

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
