import { z } from 'zod';
import type { Project } from '../parts/project.ts';

const strings = z.record(z.string(), z.string()).catch({});

const packageSchema = z.object({
  name: z.string().catch(''),
  main: z.string().catch(''),
  exports: z.unknown().optional(),
  packageManager: z.string().catch(''),
  engines: strings,
  scripts: strings,
  dependencies: strings,
  devDependencies: strings,
  optionalDependencies: strings,
  peerDependencies: strings,
  workspaces: z.unknown().optional(),
});
export type PackageJson = z.infer<typeof packageSchema>;

export function readPackage(project: Project, file = 'package.json'): Promise<PackageJson> {
  return project.parse(file, packageSchema);
}

export interface Manager {
  program: 'npm' | 'pnpm' | 'yarn' | 'bun';
  version: string;
  /** Installs exactly what the lockfile says, where there is one. */
  install: string;
  /** Installs what package.json says, even against the lockfile. */
  looseInstall: string;
  skipScripts: string;
}

function npm(project: Project): Manager {
  const looseInstall = 'npm install --no-audit --no-fund';
  const locked = project.has('package-lock.json') || project.has('npm-shrinkwrap.json');
  const install = locked ? 'npm ci --no-audit --no-fund' : looseInstall;
  return { program: 'npm', version: 'latest', install, looseInstall, skipScripts: '--ignore-scripts' };
}

async function pnpm(project: Project, version?: string): Promise<Manager> {
  const format = /^lockfileVersion: '?(\d+)/.exec(await project.read('pnpm-lock.yaml'))?.[1] ?? '';
  const looseInstall = 'pnpm install --no-frozen-lockfile';
  return {
    program: 'pnpm',
    version: version ?? { 5: '7', 6: '8' }[format] ?? '10',
    install: format ? 'pnpm install --frozen-lockfile' : looseInstall,
    looseInstall,
    skipScripts: '--ignore-scripts',
  };
}

async function yarn(project: Project, version?: string): Promise<Manager> {
  const lock = await project.read('yarn.lock');
  const format = /^__metadata:\s+version: (\d+)/m.exec(lock)?.[1];
  if (version ? version.startsWith('1') : !format && !project.has('.yarnrc.yml')) {
    const install = 'yarn install --frozen-lockfile';
    return {
      program: 'yarn',
      version: version ?? '1',
      install,
      looseInstall: 'yarn install',
      skipScripts: '--ignore-scripts',
    };
  }
  const looseInstall = 'yarn install --no-immutable';
  return {
    program: 'yarn',
    version: version ?? (Number(format) <= 6 ? '3' : '4'),
    install: lock ? 'yarn install --immutable' : looseInstall,
    looseInstall,
    skipScripts: '--mode=skip-build',
  };
}

function bun(version = 'latest'): Manager {
  return {
    program: 'bun',
    version,
    install: 'bun install',
    looseInstall: 'bun install',
    skipScripts: '--ignore-scripts',
  };
}

function programByLockfile(project: Project): Manager['program'] {
  if (project.has('bun.lock') || project.has('bun.lockb')) return 'bun';
  if (project.has('pnpm-lock.yaml') || project.has('pnpm-workspace.yaml')) return 'pnpm';
  return project.has('yarn.lock') && !project.has('package-lock.json') ? 'yarn' : 'npm';
}

/** The project's own package manager, or the named one in the version that the project needs. */
export async function managerOf(project: Project, named?: string): Promise<Manager> {
  const [, declared, declaredVersion] = /^(\w+)@(\d[\w.-]*)/.exec((await readPackage(project)).packageManager) ?? [];
  const program = named ?? declared ?? programByLockfile(project);
  const version = program === declared ? declaredVersion : undefined;
  if (program === 'bun') return bun(version);
  if (program === 'pnpm') return pnpm(project, version);
  return program === 'yarn' ? yarn(project, version) : npm(project);
}
