import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { SandboxUnavailableError } from '../errors.ts';
import { type HostSettings, isWithin, SYSTEM_FOLDERS, type Toolchains } from './toolchains.ts';

/** What programs need from `/etc`. The rest may hold secrets. */
const ETC_PATTERN =
  /^(alternatives|ld\.so\..*|java.*|python[\d.]*|perl|gdb|fonts|terminfo|os-release|debian_version|lsb-release|mime\.types|magic|protocols|services|shells|locale\.alias|ca-certificates|crypto-policies)$/;
const NESTED_ETC_PATHS = [
  'ssl/certs',
  'ssl/cert.pem',
  'ssl/openssl.cnf',
  'pki/ca-trust',
  'pki/java',
  'pki/tls/certs',
  'maven/m2.conf',
  'maven/logging',
];
/** Settings files inside an installation, in which operators keep registry passwords. */
const CREDENTIAL_FILES = ['etc/npmrc', 'lib/node_modules/npm/npmrc', 'pip.conf', '.condarc', 'conf/settings.xml'];
const PRIVATE_SYSTEM_FOLDERS = ['/usr/local/etc', '/usr/local/var', '/usr/src'];

/** The bubblewrap arguments that show the sandbox the host's programs, read-only, and nothing else of the host. */
export function hostViewArguments(toolchains: Toolchains, host: HostSettings): string[] {
  const exposed = toolchains.mounts.find((mount) => isWithin(realPath(host.home), realPath(mount)));
  if (exposed) {
    throw new SandboxUnavailableError(
      `The toolchain folder ${exposed} would show the sandbox a home folder.`,
      "Name the toolchain's own folder in AGENT_FIX_TOOLCHAIN_DIRS.",
    );
  }
  const etc = [...readdirSync('/etc').filter((name) => ETC_PATTERN.test(name)), ...NESTED_ETC_PATHS];
  const mounts = ['/usr', ...toolchains.mounts];
  return [
    ...SYSTEM_FOLDERS.filter(existsSync).flatMap(systemFolder),
    ...[...etc.map((name) => `/etc/${name}`), ...toolchains.mounts].filter(existsSync).flatMap(readOnly),
    ...credentialFiles(mounts, toolchains).flatMap((file) => ['--dev-bind', '/dev/null', file]),
    ...privateFolders(mounts, toolchains, host).flatMap((folder) => ['--tmpfs', folder, '--remount-ro', folder]),
  ];
}

function realPath(file: string): string {
  return existsSync(file) ? realpathSync(file) : file;
}

function readOnly(file: string): string[] {
  return ['--ro-bind', file, file];
}

function systemFolder(folder: string): string[] {
  return lstatSync(folder).isSymbolicLink() ? ['--symlink', readlinkSync(folder), folder] : readOnly(folder);
}

function credentialFiles(mounts: readonly string[], toolchains: Toolchains): string[] {
  const prefixes = new Set([...mounts, ...toolchains.path.map((folder) => path.dirname(folder))]);
  return [...prefixes]
    .flatMap((prefix) => CREDENTIAL_FILES.map((name) => path.join(prefix, name)))
    .filter((file) => mounts.some((mount) => isWithin(file, mount)) && existsSync(file) && lstatSync(file).isFile());
}

/** Where the private folders would appear inside the mounts. */
function privateFolders(mounts: readonly string[], toolchains: Toolchains, host: HostSettings): string[] {
  const folders = [...PRIVATE_SYSTEM_FOLDERS, host.home, ...host.privateFolders].filter(existsSync).map(realPath);
  const seen = mounts
    .flatMap((mount) =>
      folders
        .filter((folder) => isWithin(folder, realPath(mount)))
        .map((folder) => path.join(mount, path.relative(realPath(mount), folder))),
    )
    .filter((folder) => !toolchains.path.some((entry) => isWithin(entry, folder)));
  return [...new Set(seen)].filter((folder) => !seen.some((other) => other !== folder && isWithin(folder, other)));
}
