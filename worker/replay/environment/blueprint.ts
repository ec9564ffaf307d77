import type { Config } from '../../../src/domain/config.ts';
import type { Plan, Step } from '../../../src/domain/plan.ts';
import { shellQuote } from '../../../src/domain/text.ts';
import { discoverProjects, type FoundProject } from '../../languages/discover.ts';
import type { Project } from '../../languages/parts/project.ts';
import { ECOSYSTEMS } from '../../languages/registry.ts';
import type { PlannedJob } from '../workflow/plan-workflow.ts';
import { actionOf } from '../workflow/step-state.ts';
import type { JobArtifacts } from './artifacts.ts';
import { planServices } from './services/plan-services.ts';

/** Gives a job on `revision` its artifacts, and tells `note` where they fall short. */
export type Downloads = (revision: string, note: (difference: string) => void) => JobArtifacts['download'];

/** A plan before it is carried out. */
export interface Blueprint {
  /** What a workspace runs, which may be narrowed to the tests and have rebuilds added. */
  plan: Plan;
  /** What a run of the whole job runs. */
  jobSteps: Step[];
  /** The projects whose manifests gave the install steps. Empty when a workflow or the settings gave them. */
  derived: FoundProject[];
  /** Set for a workflow's job. */
  job?: Pick<PlannedJob, 'preinstalled' | 'payload'> & { download: Downloads };
}

const PHASES = ['install', 'build', 'check'] as const;

function stepsOf(phase: Step['phase'], commands: string | readonly string[], cwd: string): Step[] {
  return [commands].flat().map((run) => ({ phase, run, cwd, env: {} }));
}

function setsUpToolchain(step: Step): boolean {
  return actionOf(step)?.kind === 'toolchain';
}

/** The settings' own steps see the job's variables. */
function withOwnSteps(own: Step[], { setup }: Config): Step[] {
  const shared = own.find((step) => !step.within && !step.hasExpressions);
  const env = Object.fromEntries(
    Object.entries(shared?.env ?? {}).filter(([name]) => !shared?.fixedEnv?.includes(name)),
  );
  const added = (phase: Step['phase'], commands: string | readonly string[] = []): Step[] =>
    stepsOf(phase, commands, '.').map((step) => ({ ...step, env, fixedEnv: [] }));
  const replaced = { install: setup.install, build: setup.build, check: setup.test };
  const [installs = [], ...rest] = PHASES.map((phase) => {
    const steps = own.filter((step) => step.phase === phase);
    return replaced[phase] === undefined ? steps : [...steps.filter(setsUpToolchain), ...added(phase, replaced[phase])];
  });
  const packages = (setup.packages ?? []).map(shellQuote).join(' ');
  const leading = [...installs, undefined].findIndex((step) => !step || !setsUpToolchain(step));
  return [
    ...added('install', packages ? `sudo apt-get update\nsudo apt-get install -y ${packages}` : []),
    ...installs.toSpliced(leading, 0, ...added('install', setup.beforeInstall)),
    ...added('install', setup.afterInstall),
    ...rest.flat(),
  ];
}

function withOverrides(plan: Plan, config: Config): Plan {
  const { setup } = config;
  const skipped = [...plan.skipped];
  const own = plan.steps.flatMap((step): Step[] => {
    const keys = [step.name, step.id, step.uses, ...(step.within ?? []).flatMap((group) => [group.name, group.id])];
    const name = keys.find((key) => key !== undefined && Object.hasOwn(setup.steps, key));
    if (name === undefined) return [step];
    const run = setup.steps[name];
    const isFirst = !plan.steps
      .slice(0, plan.steps.indexOf(step))
      .some((other) => other.within && other.within[0]?.id === step.within?.[0]?.id);
    const isWhole = name === step.name || name === step.id;
    if (typeof run !== 'string') skipped.push({ step: step.name ?? name, reason: 'setup.steps turns it off' });
    return typeof run === 'string' && (isWhole || isFirst) ? [{ ...step, run, dispensable: undefined }] : [];
  });
  const steps = withOwnSteps(own, config).map(({ action, ...step }) => ({
    ...step,
    env: { ...step.env, ...setup.env },
    ...(action && {
      action:
        action.kind === 'toolchain' ? { ...action, versions: { ...action.versions, ...setup.toolchains } } : action,
    }),
  }));
  return { ...plan, steps, skipped, toolchains: { ...plan.toolchains, ...setup.toolchains } };
}

async function withRebuilds(project: Project, plan: Plan): Promise<Plan> {
  const steps: Step[] = [];
  for (const step of plan.steps) {
    steps.push(step);
    for (const ecosystem of step.phase === 'install' ? ECOSYSTEMS : []) {
      const run = await ecosystem.rebuild?.(project.at(step.cwd), step);
      if (run) steps.push({ ...step, phase: 'build', run, name: undefined, id: undefined, action: undefined });
    }
  }
  return { ...plan, steps };
}

/** A job gets the services that it or the settings name, and no others. */
export async function blueprintOfWorkflow(
  project: Project,
  planned: PlannedJob,
  config: Config,
  download: Downloads,
): Promise<Blueprint> {
  const { setup } = config;
  const own = withOverrides(planned.plan, config);
  const services = setup.services.length > 0 ? await planServices(project, own, setup.services) : own.services;
  const plan = setup.build === undefined ? await withRebuilds(project, own) : own;
  const job = { preinstalled: { ...planned.preinstalled, ...setup.toolchains }, payload: planned.payload, download };
  return { plan: { ...plan, services }, jobSteps: own.steps, derived: [], job };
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
  const builds = found.filter(isNeeded).flatMap(({ recipe, folder }) => stepsOf('build', recipe.build, folder));
  const steps = [
    ...found.flatMap((one) =>
      stepsOf('install', one.recipe.install, one.folder).map((step) =>
        isNeeded(one) ? step : { ...step, continueOnError: true },
      ),
    ),
    ...builds.map((step) => (given ? { ...step, guessed: true } : step)),
    ...(command
      ? stepsOf('check', command, cwd)
      : tested.flatMap(({ recipe, folder }) => stepsOf('check', recipe.test ?? [], folder))),
  ];
  const toolchains = Object.assign({}, ...found.map(({ recipe }) => recipe.toolchains));
  // A command given for this run outranks the repository's standing one.
  const settings = command ? { ...config, setup: { ...config.setup, test: undefined } } : config;
  const own = withOverrides({ toolchains, steps, skipped: [], services: [], differences: [] }, settings);
  const plan = { ...own, services: await planServices(project, own, config.setup.services) };
  return { plan, jobSteps: plan.steps, derived: config.setup.install === undefined ? found : [] };
}

/** For a bug in the install itself: only toolchains are set up ahead, and every other step is part of the check. */
export function withInstallAsCheck(blueprint: Blueprint): Blueprint {
  const { plan } = blueprint;
  const first = plan.steps.findIndex((step) => step.phase !== 'install' || !setsUpToolchain(step));
  const steps = plan.steps.map(
    (step, index): Step =>
      index < first ? step : { ...step, phase: 'check', ...(step.phase === 'install' && { registries: true }) },
  );
  return { ...blueprint, plan: { ...plan, steps }, derived: [] };
}
