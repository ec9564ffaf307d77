import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import path from 'node:path';

export interface HostSettings {
  home: string;
  /** The worker's `PATH`. */
  path: readonly string[];
  /** More folders to mount read-only. */
  extraFolders: readonly string[];
  /** Folders that stay out of sight even inside a mounted one. */
  privateFolders: readonly string[];
  pyenvVersion?: string;
  rustupHome?: string;
  rustupToolchain?: string;
  javaHome?: string;
}

export interface Toolchains {
  /** Mounted read-only, each at its own path. */
  mounts: string[];
  path: string[];
  env: Record<string, string>;
}

export const SYSTEM_FOLDERS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32'];
const SYSTEM_PATH = ['/usr/local/bin', '/usr/bin', '/bin'];

/** A folder on `PATH` is a toolchain's when it holds one of these. Any other is the operator's own business. */
const PROGRAMS = `node npm pnpm yarn bun deno python3 python uv poetry go dlv cargo java mvn gradle ruby
  gcc clang make cmake ninja gdb git rg ctags redis-server postgres`.split(/\s+/);

export function isWithin(file: string, folder: string): boolean {
  return file === folder || file.startsWith(folder === '/' ? '/' : `${folder}/`);
}

function isSystem(file: string): boolean {
  return SYSTEM_FOLDERS.some((folder) => isWithin(file, folder));
}

/** Finds what the sandbox needs to run the toolchains that the worker has on its `PATH`. */
export function findToolchains(host: HostSettings, nodePath: string): Toolchains {
  const folders = [...host.path, path.dirname(nodePath)].filter((entry) => path.isAbsolute(entry) && existsSync(entry));
  const parts = [
    ...host.extraFolders.map(extraFolder),
    ...folders.map((folder) => toolchainIn(path.resolve(folder), host)),
    { mounts: [installationOf(nodePath, host)], path: SYSTEM_PATH },
    javaHome(host),
  ];
  const mounts = [...new Set(parts.flatMap((part) => part.mounts ?? []))].filter(
    (mount) => existsSync(mount) && !isSystem(mount),
  );
  return {
    mounts: mounts.filter((mount) => !mounts.some((other) => other !== mount && isWithin(mount, other))),
    path: [...new Set([...parts.flatMap((part) => part.path ?? []), ...parts.flatMap((part) => part.latePath ?? [])])],
    env: Object.assign({}, ...parts.map((part) => part.env)),
  };
}

type Part = Partial<Toolchains> & { latePath?: string[] };

function extraFolder(folder: string): Part {
  return { mounts: [folder], path: [path.join(folder, 'bin')].filter(existsSync) };
}

function toolchainIn(folder: string, host: HostSettings): Part {
  const root = path.dirname(folder);
  if (path.basename(folder) === 'shims') return existsSync(`${root}/versions`) ? versionManager(root, host) : {};
  const programs = PROGRAMS.map((name) => path.join(folder, name)).filter(existsSync);
  const rust = existsSync(`${folder}/rustup`) ? rustup(folder, host) : {};
  if (programs.length === 0 && !isSystem(folder)) return {};
  const mounts = programs.flatMap((program) => [program, realpathSync(program)]).map((at) => installationOf(at, host));
  return { mounts: [...mounts, ...(rust.mounts ?? [])], path: [folder], env: rust.env };
}

/** The whole installation for `PREFIX/bin/program` with a `PREFIX/lib`, and otherwise the program alone. */
function installationOf(program: string, host: HostSettings): string {
  const prefix = path.dirname(path.dirname(program));
  const isInstallation =
    path.basename(path.dirname(program)) === 'bin' &&
    ['lib', 'libexec'].some((name) => existsSync(`${prefix}/${name}`));
  const isPersonal = isWithin(host.home, prefix) || path.basename(prefix) === '.local' || existsSync(`${prefix}/.env`);
  return isInstallation && !isPersonal ? prefix : program;
}

/** pyenv and its kin. Their shims are slow and write to their root, so the versions' own folders go on `PATH`. */
function versionManager(root: string, host: HostSettings): Part {
  const installed = readdirSync(`${root}/versions`).sort((a, b) => b.localeCompare(a, 'en', { numeric: true }));
  const global = existsSync(`${root}/version`) ? readFileSync(`${root}/version`, 'utf8') : '';
  const chosen = (host.pyenvVersion ?? global)
    .split(/[\s:]+/)
    .flatMap((wanted) => installed.find((version) => `${version}.`.startsWith(`${wanted}.`)) ?? []);
  const bin = (version: string): string => `${root}/versions/${version}/bin`;
  return { mounts: [`${root}/versions`], path: chosen.map(bin), latePath: installed.map(bin) };
}

/** Cargo's own home holds its credentials, so only its `bin` is mounted. */
function rustup(bin: string, host: HostSettings): Part {
  const home = host.rustupHome ?? path.join(host.home, '.rustup');
  return {
    mounts: [bin, `${home}/toolchains`, `${home}/settings.toml`],
    env: {
      RUSTUP_HOME: home,
      RUSTUP_AUTO_INSTALL: '0',
      ...(host.rustupToolchain && { RUSTUP_TOOLCHAIN: host.rustupToolchain }),
    },
  };
}

function javaHome({ javaHome: folder }: HostSettings): Part {
  return folder && existsSync(`${folder}/bin/java`) ? { mounts: [folder], env: { JAVA_HOME: folder } } : {};
}
