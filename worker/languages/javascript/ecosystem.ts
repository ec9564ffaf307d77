import path from 'node:path';
import { CHECKOUT } from '../../../sandbox/sandbox.ts';
import type { Step } from '../../../src/domain/plan.ts';
import { calls, type Ecosystem, programPattern, type Recipe, type Setup } from '../parts/ecosystem.ts';
import type { Project } from '../parts/project.ts';
import { managerOf, type PackageJson, readPackage } from './manifest.ts';
import { isInstallCall, recoverInstall } from './recover.ts';
import { preparesBuild, testCommand, testsNeedBuild } from './scripts.ts';

const LOCKFILES = ['package-lock.json', 'npm-shrinkwrap.json', 'yarn.lock', 'pnpm-lock.yaml', 'bun.lock', 'bun.lockb'];
const MARKERS = /(^|\/)package\.json$/;

function isWorkspaceRoot(project: Project, manifest: PackageJson): boolean {
  return manifest.workspaces !== undefined || project.has('pnpm-workspace.yaml');
}

/** A member of a monorepo is installed from the monorepo's root. */
async function isWorkspaceMember(project: Project): Promise<boolean> {
  if (LOCKFILES.some((file) => project.has(file))) return false;
  for (let above = project; above.folder !== '.'; ) {
    above = above.at(path.posix.dirname(above.folder));
    if (isWorkspaceRoot(above, await readPackage(above))) return true;
  }
  return false;
}

function withoutManifest(project: Project): Recipe | null {
  const hasTests = project.files.some((file) => /(^test\/.*|(^|[/._-])test)\.[cm]?js$/.test(file));
  if (project.folder !== '.' || !hasTests || project.files.some((file) => MARKERS.test(file))) return null;
  return { toolchains: {}, install: [], build: [], test: 'node --test' };
}

async function detect(project: Project, command?: string): Promise<Recipe | null> {
  if (['deno.json', 'deno.jsonc'].some((file) => project.has(file)) && !project.has('package.json')) {
    return { toolchains: { deno: 'latest' }, install: ['deno install'], build: [], test: 'deno test --allow-all' };
  }
  if (!project.has('package.json')) return withoutManifest(project);
  if (await isWorkspaceMember(project)) return null;
  const manifest = await readPackage(project);
  const { program, install } = await managerOf(project);
  const { dependencies, devDependencies, optionalDependencies, peerDependencies, scripts } = manifest;
  const isRoot = isWorkspaceRoot(project, manifest);
  const needsInstall =
    isRoot ||
    Object.keys({ ...dependencies, ...devDependencies, ...optionalDependencies, ...peerDependencies }).length > 0 ||
    ['preinstall', 'install', 'postinstall'].some((name) => name in scripts);
  const version = (await project.pinnedVersion(['.nvmrc', '.node-version'], 'nodejs')) ?? manifest.engines.node;
  const inMembers = program === 'pnpm' ? 'pnpm --recursive test' : 'npm test --workspaces --if-present';
  const ofMembers = isRoot ? inMembers : null;
  return {
    toolchains: version ? { node: version } : {},
    install: needsInstall ? [install] : [],
    build: (await testsNeedBuild(project, manifest, command))
      ? [`${program} run ${scripts.build ? 'build' : 'prepare'}`]
      : [],
    test: testCommand(manifest, program) ?? (program === 'bun' ? 'bun test' : ofMembers),
  };
}

async function rebuild(project: Project, { run }: Step): Promise<string | null> {
  if (!isInstallCall(run) || run.includes('--ignore-scripts')) return null;
  return preparesBuild(await readPackage(project)) ? 'npm run prepare' : null;
}

/** The package manager that the steps call, at the version that the project's manifest or lockfile needs. */
async function provideManager(setup: Setup, program: string): Promise<void> {
  const { plan, project } = setup;
  const cwd = plan.steps.find((step) => programPattern(program).test(step.run))?.cwd ?? '.';
  const { version } = await managerOf(project.at(project.has(`${cwd}/package.json`) ? cwd : '.'), program);
  await setup.use(program, version);
}

async function provide(setup: Setup): Promise<void> {
  const { plan, derivedIn } = setup;
  // Corepack puts its own in place.
  const managers = calls(plan, 'corepack') ? ['bun'] : ['pnpm', 'yarn', 'bun'];
  for (const program of managers) {
    if (calls(plan, program) && !(program in plan.toolchains)) await provideManager(setup, program);
  }
  if (calls(plan, 'deno') && !plan.toolchains.deno) await setup.use('deno', 'latest');
  // Yarn 1 refuses a whole install when one package asks for another Node.js than the one at hand.
  if (derivedIn.length > 0 && calls(plan, 'yarn')) await setup.ask('echo "ignore-engines true" >>~/.yarnrc');
  for (const folder of derivedIn) setup.addPath(path.posix.join(CHECKOUT, folder, 'node_modules/.bin'));
}

export const ecosystem: Ecosystem = {
  name: 'node',
  manifests:
    /(^|\/)(package(-lock)?\.json|npm-shrinkwrap\.json|yarn\.lock|pnpm-(lock|workspace)\.yaml|bun\.lockb?|deno\.(jsonc?|lock)|\.npmrc|\.yarnrc(\.yml)?|patches\/[^/]+\.patch)$/,
  markers: MARKERS,
  programs: programPattern(
    'node',
    'npm',
    'npx',
    'pnpm',
    'yarn',
    'bunx?',
    'deno',
    'corepack',
    'jest',
    'vitest',
    'mocha',
    'tsc',
    'tsx',
    'eslint',
    'prettier',
  ),
  provided: programPattern('pnpm', 'yarn', 'corepack', 'bun', 'deno'),
  detect,
  rebuild,
  provide,
  recover: recoverInstall,
};
