import path from 'node:path';
import { CHECKOUT } from '../../../sandbox/sandbox.ts';
import type { Step } from '../../../src/domain/plan.ts';
import { shellQuote } from '../../../src/domain/text.ts';
import { calls, type Ecosystem, programPattern, type Recipe, type Setup, standIn, TOOLS } from '../parts/ecosystem.ts';
import type { Project } from '../parts/project.ts';
import { installedOnPath, pickVersion } from '../parts/versions.ts';
import { managerOf, type PackageJson, readPackage } from './manifest.ts';
import { isInstallCall, recoverInstall } from './recover.ts';
import { preparesBuild, testCommand, testsNeedBuild } from './scripts.ts';

const LOCKFILES = ['package-lock.json', 'npm-shrinkwrap.json', 'yarn.lock', 'pnpm-lock.yaml'];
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
  return {
    toolchains: version ? { node: version } : {},
    install: needsInstall ? [install] : [],
    build: (await testsNeedBuild(project, manifest, command))
      ? [`${program} run ${scripts.build ? 'build' : 'prepare'}`]
      : [],
    test: testCommand(manifest, program) ?? (isRoot ? inMembers : null),
  };
}

async function rebuild(project: Project, { run }: Step): Promise<string | null> {
  if (!isInstallCall(run) || run.includes('--ignore-scripts')) return null;
  return preparesBuild(await readPackage(project)) ? 'npm run prepare' : null;
}

async function provideNode(setup: Setup, wanted: string): Promise<void> {
  const installed = await installedOnPath(setup, 'node');
  const chosen = pickVersion(setup, 'Node.js', installed, wanted);
  if (chosen && chosen.location !== installed[0]?.location) setup.addPath(path.posix.dirname(chosen.location));
}

async function provideManager(setup: Setup, program: string): Promise<void> {
  const { plan, project } = setup;
  const cwd = plan.steps.find((step) => programPattern(program).test(step.run))?.cwd ?? '.';
  const { spec } = await managerOf(
    project.at(project.has(`${cwd}/package.json`) ? cwd : '.'),
    program,
    plan.toolchains[program],
  );
  await setup.require(`npm install --global --prefix ${TOOLS} --force --no-audit --no-fund ${shellQuote(spec)}`);
  // Yarn 1 refuses a whole install when one package asks for another Node.js than the one at hand.
  if (spec.startsWith('yarn@')) await setup.ask('echo "ignore-engines true" >>~/.yarnrc');
}

async function provide(setup: Setup): Promise<void> {
  const { plan } = setup;
  if (plan.toolchains.node) await provideNode(setup, plan.toolchains.node);
  // `npm install --global` needs a place that it can write to.
  if (/\s(-g|--global)\b/.test(plan.steps.map((step) => step.run).join('\n'))) setup.setEnv('NPM_CONFIG_PREFIX', TOOLS);
  for (const program of ['pnpm', 'yarn']) {
    if (calls(plan, program) || program in plan.toolchains) await provideManager(setup, program);
  }
  if (calls(plan, 'corepack')) await standIn(setup, 'javascript', 'corepack');
  for (const folder of setup.derivedIn) setup.addPath(path.posix.join(CHECKOUT, folder, 'node_modules/.bin'));
}

export const ecosystem: Ecosystem = {
  name: 'node',
  manifests:
    /(^|\/)(package(-lock)?\.json|npm-shrinkwrap\.json|yarn\.lock|pnpm-(lock|workspace)\.yaml|\.npmrc|\.yarnrc(\.yml)?|patches\/[^/]+\.patch)$/,
  markers: MARKERS,
  programs: programPattern(
    'node',
    'npm',
    'npx',
    'pnpm',
    'yarn',
    'corepack',
    'jest',
    'vitest',
    'mocha',
    'tsc',
    'tsx',
    'eslint',
    'prettier',
  ),
  provided: programPattern('pnpm', 'yarn', 'corepack', '-g', '--global'),
  fingerprint: 'node',
  detect,
  rebuild,
  provide,
  recover: recoverInstall,
};
