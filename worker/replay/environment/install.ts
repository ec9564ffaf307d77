import type { CommandResult, NetworkAccess } from '../../../sandbox/sandbox.ts';
import type { Step } from '../../../src/domain/plan.ts';
import { calls, type Ecosystem, type Setup, scriptOf } from '../../languages/parts/ecosystem.ts';
import { guestFile } from '../../languages/parts/guest.ts';
import type { Project } from '../../languages/parts/project.ts';
import { NoSuchToolchain } from '../../languages/parts/toolchain.ts';
import { ECOSYSTEMS } from '../../languages/registry.ts';
import { TOOLCHAINS } from '../../languages/toolchains.ts';
import type { Blueprint } from './blueprint.ts';
import type { Image } from './image.ts';
import { installFailure } from './setup-failure.ts';
import type { StepRunner } from './step-runner.ts';
import { SetupFailure } from './workspace.ts';

export const INSTALL_TIMEOUT_MS = 20 * 60_000;
export const WARM_TIMEOUT_MS = 5 * 60_000;

export interface InstallOptions {
  image: Image;
  runner: StepRunner;
  project: Project;
  blueprint: Blueprint;
  network: NetworkAccess;
}

export function ecosystemsOf({ plan, derived }: Blueprint): Ecosystem[] {
  const script = scriptOf(plan);
  return ECOSYSTEMS.filter(
    (ecosystem) =>
      ecosystem.name in plan.toolchains ||
      ecosystem.programs.test(script) ||
      derived.some((found) => found.ecosystem === ecosystem),
  );
}

/** What the languages do around a blueprint's install steps, in one sandbox. Its methods reject with `SetupFailure`. */
export class Installer {
  readonly differences: string[] = [];
  readonly #options: InstallOptions;
  readonly #ecosystems: Ecosystem[];

  constructor(options: InstallOptions) {
    this.#options = options;
    this.#ecosystems = ecosystemsOf(options.blueprint);
  }

  /** Before the install steps: the plan's toolchains, runtimes before the tools that run on them, and then the rest. */
  async provide(): Promise<void> {
    const rank = (name: string): number => TOOLCHAINS.findIndex((toolchain) => toolchain.name === name);
    const wanted = Object.entries(this.#options.blueprint.plan.toolchains).sort(([a], [b]) => rank(a) - rank(b));
    for (const [name, version] of wanted) await this.#use(name, version);
    for (const ecosystem of this.#ecosystems) await ecosystem.provide?.(this.#setupFor(ecosystem));
    await this.provideForJob();
    await this.#fetchDefaults();
  }

  /** The part of `provide` that a workflow's job needs too, though it sets up its own toolchains. */
  async provideForJob(): Promise<void> {
    for (const ecosystem of this.#ecosystems) await ecosystem.provideDownloads?.(this.#setupFor(ecosystem));
  }

  /** After an install step failed: whether the project has now been installed another way. */
  async recover(step: Step, result: CommandResult): Promise<boolean> {
    for (const ecosystem of result.killedBy ? [] : this.#ecosystems) {
      if (!ecosystem.programs.test(step.run)) continue;
      if (await ecosystem.recover?.(this.#setupFor(ecosystem), step, result)) return true;
    }
    return false;
  }

  /** After the install steps. */
  async finish(): Promise<void> {
    for (const ecosystem of this.#ecosystems) await ecosystem.finish?.(this.#setupFor(ecosystem));
  }

  /** Fills compile caches. A failure here may be the very bug, and is left to the check. */
  async warm(onProgress?: (line: string) => void): Promise<void> {
    for (const ecosystem of this.#ecosystems) {
      if (ecosystem.warm) onProgress?.(`Warming the caches of ${ecosystem.name}`);
      await ecosystem.warm?.(this.#setupFor(ecosystem, WARM_TIMEOUT_MS));
    }
  }

  /** They would arrive when first called, but then in every sandbox anew, and in the check's time. */
  async #fetchDefaults(): Promise<void> {
    const { plan } = this.#options.blueprint;
    const [ecosystem] = this.#ecosystems;
    for (const { name, preinstalled } of TOOLCHAINS) {
      if (!ecosystem || !preinstalled || preinstalled.proxy || name in plan.toolchains) continue;
      const isUsed = calls(plan, ...preinstalled.programs) || this.#ecosystems.some((one) => one.name === name);
      if (isUsed) await this.#setupFor(ecosystem).ask(`${guestFile('parts', 'ask.sh')} default ${name}`);
    }
  }

  #provide: Setup['provide'] = (name, wanted, extras) =>
    this.#options.image.provide(name, wanted, extras).catch((error) => {
      if (!(error instanceof NoSuchToolchain)) throw error;
      const remedy = 'Name another version under setup.toolchains in .github/agent-fix.yml.';
      throw new SetupFailure(`${name} ${wanted} could not be provided. ${remedy}`, `${name} ${wanted}`, error.message);
    });

  async #use(name: string, wanted: string, extras?: readonly string[]): Promise<void> {
    const { path, env } = await this.#provide(name, wanted, extras);
    this.#change(path, env);
  }

  #change(folders: readonly string[], variables: Record<string, string>): void {
    const { runner } = this.#options;
    const { path, env } = runner.state;
    runner.state = { ...runner.state, path: [...new Set([...folders, ...path])], env: { ...env, ...variables } };
  }

  #setupFor(ecosystem: Ecosystem, timeoutMs = INSTALL_TIMEOUT_MS): Setup {
    const { runner, project, blueprint, network } = this.#options;
    const run = (script: string, like: Partial<Step> = {}, access?: NetworkAccess): Promise<CommandResult> =>
      runner.run({ phase: 'install', run: script, cwd: like.cwd ?? '.', env: like.env ?? {} }, { timeoutMs }, access);
    return {
      project,
      plan: blueprint.plan,
      isWorkflow: blueprint.job !== undefined,
      derivedIn: blueprint.derived.filter((found) => found.ecosystem === ecosystem).map(({ folder }) => folder),
      run: (script, like) => run(script, like, network),
      async ask(script, cwd) {
        const result = await run(script, { cwd });
        return result.exitCode === 0 ? result.stdout.trim() : null;
      },
      async require(script) {
        const result = await run(script, {}, network);
        if (result.exitCode !== 0) throw installFailure(script, result);
      },
      provide: this.#provide,
      use: (name, wanted, extras) => this.#use(name, wanted, extras),
      addPath: (folder) => this.#change([folder], {}),
      setEnv: (name, value) => this.#change([], { [name]: value }),
      differ: (difference) => this.differences.push(difference),
    };
  }
}
