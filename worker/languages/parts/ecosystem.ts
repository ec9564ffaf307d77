import type { CommandResult } from '../../../sandbox/sandbox.ts';
import type { Plan, Step } from '../../../src/domain/plan.ts';
import { expand, namedCommands } from '../../code/shell/named-commands.ts';
import type { Project } from './project.ts';
import type { Provided } from './toolchain.ts';

/** What a project's manifests say, as shell commands to run in its folder. */
export interface Recipe {
  toolchains: Record<string, string>;
  /** Empty when there is nothing to install, in which case set-up needs no network. */
  install: string[];
  build: string[];
  /** The usual test command, where the project has one. */
  test: string | null;
}

/** The sandbox while a project is being installed in it. */
export interface Setup {
  /** The repository from its root. */
  readonly project: Project;
  readonly plan: Plan;
  /** The steps are a workflow's, so nothing may be added that CI would lack. */
  readonly isWorkflow: boolean;
  /** The folders whose manifests gave this ecosystem's install steps. Empty when the steps are the project's own. */
  readonly derivedIn: readonly string[];
  /** Runs a script with the registries open, in the folder and with the variables of a step. */
  run(script: string, like?: Partial<Pick<Step, 'cwd' | 'env'>>): Promise<CommandResult>;
  /** Runs a script without network, and returns its output, or null when it fails. */
  ask(script: string, cwd?: string): Promise<string | null>;
  /** Like `run`, but a failure ends set-up. */
  require(script: string): Promise<void>;
  /** Both last for every later step, in every workspace. */
  addPath(folder: string): void;
  setEnv(name: string, value: string): void;
  /** Makes a toolchain available, and leaves `PATH` as it is. */
  provide(name: string, wanted: string, extras?: readonly string[]): Promise<Provided>;
  /** Also puts it first on `PATH`. `extras` are more conda-forge packages for the same home. */
  use(name: string, wanted: string, extras?: readonly string[]): Promise<void>;
  /** Records a way in which this environment differs from CI's. */
  differ(difference: string): void;
}

export interface Ecosystem {
  /** Also its key in a plan's toolchains. */
  readonly name: string;
  /** Paths whose content decides what gets installed. */
  readonly manifests: RegExp;
  /** Paths that make their folder a project. */
  readonly markers: RegExp;
  /** Its programs, as a shell script names them. */
  readonly programs: RegExp;
  /** The words in a plan's steps to which `provide` responds. Checks that agree in these share an environment. */
  readonly provided: RegExp;
  /** A script in guest/ that fills caches which every project needs. It runs once, with no repository and no network. */
  readonly seed?: string;
  /** `command` is the check, when one was given. Returns null when the folder holds no such project. */
  detect(project: Project, command?: string): Promise<Recipe | null>;
  /** What a workflow's install step builds from the sources on the side, and so has to be built again after a patch. */
  rebuild?(project: Project, installStep: Step): Promise<string | null>;
  /** Before the install steps, and after the plan's toolchains: provides the other tools that its steps call. */
  provide?(setup: Setup): Promise<void>;
  /** Before any job, a workflow's too: what its steps would download from a host that is no registry. No checkout yet. */
  provideDownloads?(setup: Setup): Promise<void>;
  /** After an install step failed: returns whether the project has been installed another way. */
  recover?(setup: Setup, step: Step, failure: CommandResult): Promise<boolean>;
  /** After the install steps. */
  finish?(setup: Setup): Promise<void>;
  /** Fills compile caches for later workspaces. Nothing depends on its success. */
  warm?(setup: Setup): Promise<void>;
}

/** Matches any of these programs where a shell script could be calling it. */
export function programPattern(...names: string[]): RegExp {
  return new RegExp(`(?<![\\w.-])(${names.join('|')})(?![\\w./-])`);
}

export function scriptOf(plan: Plan): string {
  return plan.steps.map((step) => step.run).join('\n');
}

export function calls(plan: Plan, ...programs: string[]): boolean {
  return programPattern(...programs).test(scriptOf(plan));
}

/** The lines of the check that consist of one call matching `pattern`, each with its step. */
export function checkLines(plan: Plan, pattern: RegExp): { line: string; step: Step }[] {
  return plan.steps
    .filter((step) => step.phase === 'check')
    .flatMap((step) => step.run.split('\n').map((line) => ({ line: line.trim(), step })))
    .filter(({ line }) => pattern.test(line) && !/[;&|<>\\]|\$\{\{/.test(line));
}

/** The commands that the check's steps come down to, through the make targets that they call. */
export async function checkCommands({ plan, project }: Setup): Promise<{ line: string; step: Step }[]> {
  const commands = [];
  for (const step of plan.steps.filter(({ phase }) => phase === 'check')) {
    const named = namedCommands(null, await project.at(step.cwd).read('Makefile'));
    commands.push(...expand(step.run, named).map((line) => ({ line, step })));
  }
  return commands;
}
