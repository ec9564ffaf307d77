import { chmod, mkdir, symlink, writeFile } from 'node:fs/promises';
import path from 'node:path';

export interface Launch {
  /** An empty folder. What the command writes to its root lands in `files/root`. */
  folder: string;
  /** The folders that make up the root, lowest first. */
  below: readonly string[];
  /** Other folders of the host that `options` binds for writing. */
  writable?: readonly string[];
  filter: Buffer;
  /** bubblewrap's options. A relative source starts at `folder`, where `root` is the whole root. */
  options: readonly string[];
  command: readonly string[];
}

export const HOST_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

/** `volatile` leaves out fsync, and the flush of the host's whole disk at the end. */
const MOUNT_ROOT = `mount -n -t overlay -o "userxattr,volatile,lowerdir=$0,upperdir=files/root,workdir=work" root root &&
exec "$@" 9<filter`;

/**
 * Prepares two bubblewraps, one inside the other. The outer one mounts the overlay, which bubblewrap itself can do only
 * in recent releases. It also makes the host read-only, so that a link in a saved layer cannot lead the inner one, as
 * it makes its mount points, to write there. Returns the outer one's options, and its command.
 */
export async function prepareLaunch(
  program: string,
  launch: Launch,
): Promise<{ options: string[]; command: string[] }> {
  const { folder, below, writable = [] } = launch;
  const made = ['below', 'files', 'root', 'scratch', 'tmp', 'work'];
  await Promise.all(made.map((name) => mkdir(path.join(folder, name))));
  await Promise.all([
    mkdir(`${folder}/files/root`, { mode: 0o555 }),
    chmod(`${folder}/tmp`, 0o1777),
    writeFile(`${folder}/filter`, launch.filter),
    // Mount options are limited to one page, and have no way to quote a path.
    ...below.map((source, index) => symlink(source, `${folder}/below/${index}`)),
  ]);
  const lowerFolders = below.map((_, index) => `below/${index}`).reverse();
  const outer = [
    ['--unshare-user', '--uid', '0', '--gid', '0', '--cap-add', 'ALL', '--die-with-parent'],
    ['--ro-bind', '/', '/', '--bind', '/proc', '/proc', '--dev', '/dev', '--chdir', folder],
    ...[folder, ...writable].map((source) => ['--bind', source, source]),
  ];
  const inner = [
    // Its own users, processes, network, host name and IPC.
    ['--unshare-all', '--unshare-user', '--hostname', 'sandbox', '--seccomp', '9', '--die-with-parent'],
    // No keystrokes can be pushed into the worker's terminal.
    ['--new-session'],
    ['--bind', 'root', '/', '--proc', '/proc', '--dev', '/dev', '--bind', 'tmp', '/tmp', '--chdir', '/'],
  ];
  const sandboxed = [program, ...inner.flat(), ...launch.options, '--', ...launch.command];
  return { options: outer.flat(), command: ['sh', '-c', MOUNT_ROOT, lowerFolders.join(':'), ...sandboxed] };
}

/** For builds, which run no repository's code. The host's names are those of `/etc`, which may be links into `/run`. */
export const HOST_NETWORK = [
  '--share-net',
  ...['/etc/resolv.conf', '/etc/hosts'].flatMap((file) => ['--ro-bind-try', file, file]),
];
