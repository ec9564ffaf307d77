import type { Config } from '../../../src/domain/config.ts';
import type { Plan, Step } from '../../../src/domain/plan.ts';
import { oneLine } from '../../../src/domain/text.ts';
import { discoverProjects, type FoundProject } from '../../languages/discover.ts';
import type { Project } from '../../languages/parts/project.ts';
import { ECOSYSTEMS } from '../../languages/registry.ts';
import { planServices } from './services/plan-services.ts';

/** A plan before it is carried out. */
export interface Blueprint {
  plan: Plan;
  /** The projects whose manifests gave the install steps. Empty when a workflow or the settings gave them. */
  derived: FoundProject[];
}

export const SYSTEM_PROGRAMS = [
  'apt',
  'apt-get',
  'add-apt-repository',
  'apt-key',
  'dnf',
  'yum',
  'apk',
  'brew',
  'snap',
  'choco',
  'systemctl',
  'service',
];
const SYSTEM_COMMAND = new RegExp(
  `(?:^|[;&|]|sudo\\s(?:-\\S+\\s)*)\\s*((?:${SYSTEM_PROGRAMS.join('|')})\\s[^\\n;&|]*)`,
  'gm',
);
/** The host has done these already, and the sandbox has no remote to do them with. */
const FETCHING_GIT = /(?<=^|[;&|])(\s*)(git (?:submodule (?:update|init|sync)|lfs (?:install|pull|fetch)|fetch)\b)/gm;

function stepsOf(phase: Step['phase'], commands: string | readonly string[], cwd: string): Step[] {
  return [commands].flat().map((run) => ({ phase, run, cwd, env: {} }));
}

function withOverrides(plan: Plan, { setup }: Config): Plan {
  const skipped = [...plan.skipped];
  const own = plan.steps.flatMap((step): Step[] => {
    const name = [step.name, step.id].find((key) => key !== undefined && Object.hasOwn(setup.steps, key));
    const run = name === undefined ? step.run : setup.steps[name];
    if (typeof run === 'string') return [{ ...step, run }];
    skipped.push({ step: name ?? step.run, reason: 'setup.steps turns it off' });
    return [];
  });
  const replaced = { install: setup.install, build: setup.build, check: setup.test };
  const phases = (['install', 'build', 'check'] as const).flatMap((phase) => {
    const steps = own.filter((step) => step.phase === phase);
    const commands = replaced[phase];
    return commands === undefined ? steps : stepsOf(phase, commands, '.');
  });
  const steps = (Object.values(replaced).some((commands) => commands !== undefined) ? phases : own).map((step) => ({
    ...step,
    env: { ...step.env, ...setup.env },
  }));
  return { ...plan, steps, skipped, toolchains: { ...plan.toolchains, ...setup.toolchains } };
}

/** Steps that need root, Docker or a git remote become differences instead of failures. */
function forSandbox(plan: Plan): Plan {
  const differences = [...plan.differences];
  const steps = plan.steps.map((step) => {
    for (const [, command = ''] of step.run.replaceAll('\\\n', ' ').matchAll(SYSTEM_COMMAND)) {
      if (/^\S+\s+(-\S+\s+)*update\b/.test(command)) continue;
      differences.push(`\`${oneLine(command, 120)}\` was not run: the sandbox has only the machine's system packages.`);
    }
    const run = step.run.replace(FETCHING_GIT, '$1: $2');
    const optional = step.phase !== 'check' && /\b(sudo|docker)\b/.test(run);
    return { ...step, run, ...(optional && { continueOnError: true }) };
  });
  return { ...plan, steps, differences };
}

async function complete(project: Project, plan: Plan, config: Config): Promise<Plan> {
  const overridden = withOverrides(plan, config);
  return { ...overridden, services: await planServices(project, overridden, config.setup.services) };
}

async function withRebuilds(project: Project, plan: Plan): Promise<Plan> {
  const steps: Step[] = [];
  for (const step of plan.steps) {
    steps.push(step);
    for (const ecosystem of step.phase === 'install' ? ECOSYSTEMS : []) {
      const run = await ecosystem.rebuild?.(project.at(step.cwd), step);
      if (run) steps.push({ ...step, phase: 'build', run, name: undefined, id: undefined });
    }
  }
  return { ...plan, steps };
}

export async function blueprintOfWorkflow(project: Project, plan: Plan, config: Config): Promise<Blueprint> {
  return { plan: forSandbox(await complete(project, await withRebuilds(project, plan), config)), derived: [] };
}

/** Without a command, the check is the first project's usual one, and that of its siblings in other folders. */
export async function blueprintOfManifests(
  project: Project,
  { command, cwd = '.' }: { command?: string; cwd?: string },
  config: Config,
): Promise<Blueprint> {
  const given = command ?? (config.setup.test && [config.setup.test].flat().join('\n'));
  const found = await discoverProjects(project, cwd, given);
  const tested = found.filter(
    (one) => one === found.find(({ folder, recipe }) => folder === one.folder && recipe.test),
  );
  const isNeeded = (one: FoundProject): boolean =>
    found.length === 1 || tested.includes(one) || one.ecosystem.programs.test(given ?? '');
  const steps = [
    ...found.flatMap((one) =>
      stepsOf('install', one.recipe.install, one.folder).map((step) =>
        isNeeded(one) ? step : { ...step, continueOnError: true },
      ),
    ),
    ...found.filter(isNeeded).flatMap(({ recipe, folder }) => stepsOf('build', recipe.build, folder)),
    ...(command
      ? stepsOf('check', command, cwd)
      : tested.flatMap(({ recipe, folder }) => stepsOf('check', recipe.test ?? [], folder))),
  ];
  const toolchains = Object.assign({}, ...found.map(({ recipe }) => recipe.toolchains));
  // A command given for this run outranks the repository's standing one.
  const settings = command ? { ...config, setup: { ...config.setup, test: undefined } } : config;
  const plan = await complete(project, { toolchains, steps, skipped: [], services: [], differences: [] }, settings);
  return { plan, derived: config.setup.install === undefined ? found : [] };
}

/** For a bug in the install itself: nothing is installed ahead, and every step is part of the check. */
export function withInstallAsCheck({ plan }: Blueprint): Blueprint {
  const steps = plan.steps.map(
    (step): Step => ({ ...step, phase: 'check', ...(step.phase === 'install' && { registries: true }) }),
  );
  return { plan: { ...plan, steps }, derived: [] };
}
