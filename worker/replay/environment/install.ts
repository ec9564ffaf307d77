import { readFile } from 'node:fs/promises';
import type { CommandResult, NetworkAccess, Sandbox } from '../../../sandbox/sandbox.ts';
import { packageFile } from '../../../src/domain/package-file.ts';
import type { Plan, Step } from '../../../src/domain/plan.ts';
import { oneLine } from '../../../src/domain/text.ts';
import { installGuest } from '../../languages/install-guest.ts';
import { calls, type Ecosystem, type Setup, scriptOf, TOOLS } from '../../languages/parts/ecosystem.ts';
import type { Project } from '../../languages/parts/project.ts';
import { ECOSYSTEMS } from '../../languages/registry.ts';
import { type Blueprint, SYSTEM_PROGRAMS } from './blueprint.ts';
import { applyRewrites, type Rewrite } from './rewrites.ts';
import { installFailure } from './setup-failure.ts';
import type { StepRunner } from './step-runner.ts';
import { STATE } from './store.ts';

const INSTALL_TIMEOUT_MS = 20 * 60_000;
const WARM_TIMEOUT_MS = 5 * 60_000;

export interface InstallOptions {
  sandbox: Sandbox;
  runner: StepRunner;
  project: Project;
  blueprint: Blueprint;
  network: NetworkAccess;
  onProgress?: (line: string) => void;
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

/** Carries out a blueprint's toolchains and install steps in one sandbox. */
export class Installer {
  readonly differences: string[] = [];
  readonly rewrites: Rewrite[] = [];
  readonly #options: InstallOptions;
  readonly #ecosystems: Ecosystem[];

  constructor(options: InstallOptions) {
    this.#options = options;
    this.#ecosystems = ecosystemsOf(options.blueprint);
  }

  /** Rejects with `SetupFailure`. */
  async install(): Promise<void> {
    await installGuest(this.#options.sandbox);
    this.#setupFor().addPath(`${TOOLS}/bin`);
    if (calls(this.#plan, 'sudo', ...SYSTEM_PROGRAMS)) await this.#standInForRoot();
    for (const ecosystem of this.#ecosystems) await ecosystem.provide(this.#setupFor(ecosystem));
    for (const step of this.#plan.steps) if (step.phase === 'install') await this.#installStep(step);
    for (const ecosystem of this.#ecosystems) await ecosystem.finish?.(this.#setupFor(ecosystem));
  }

  /** Builds once, so that later builds are incremental. A failure here may be the very bug, and is left to the check. */
  async warm(): Promise<void> {
    const { runner, onProgress, network } = this.#options;
    for (const ecosystem of this.#ecosystems) await ecosystem.warm?.(this.#setupFor(ecosystem, WARM_TIMEOUT_MS));
    const installed = runner.state;
    for (const step of this.#plan.steps.filter(({ phase }) => phase === 'build')) {
      onProgress?.(`Building: ${oneLine(step.run, 100)}`);
      await runner.run(step, { timeoutMs: WARM_TIMEOUT_MS }, network);
    }
    runner.state = installed;
  }

  get #plan(): Plan {
    return applyRewrites(this.#options.blueprint.plan, this.rewrites);
  }

  async #installStep(step: Step): Promise<void> {
    const { runner, network, onProgress } = this.#options;
    onProgress?.(`Installing: ${oneLine(step.run, 100)}`);
    const result = await runner.run(step, { timeoutMs: INSTALL_TIMEOUT_MS }, network);
    if (result.exitCode === 0) return;
    for (const ecosystem of result.killedBy ? [] : this.#ecosystems) {
      if (ecosystem.programs.test(step.run) && (await ecosystem.recover?.(this.#setupFor(ecosystem), step, result)))
        return;
    }
    if (!step.continueOnError) throw installFailure(step.run, result);
    this.differences.push(`\`${oneLine(step.run, 120)}\` failed, and set-up went on without it.`);
  }

  async #standInForRoot(): Promise<void> {
    const folder = `${STATE}/privileged`;
    await this.#options.sandbox.writeFile(
      `${folder}/sudo`,
      await readFile(packageFile('worker/replay/environment/guest/privileged.sh')),
    );
    const setup = this.#setupFor();
    await setup.ask(`chmod +x sudo; for name in ${SYSTEM_PROGRAMS.join(' ')}; do ln -sf sudo $name; done`, folder);
    setup.addPath(folder);
  }

  #setupFor(ecosystem?: Ecosystem, timeoutMs = INSTALL_TIMEOUT_MS): Setup {
    const { runner, project, blueprint, network } = this.#options;
    const run = (script: string, like: Partial<Step> = {}, access?: NetworkAccess): Promise<CommandResult> =>
      runner.run({ phase: 'install', run: script, cwd: like.cwd ?? '.', env: like.env ?? {} }, { timeoutMs }, access);
    return {
      project,
      plan: this.#plan,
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
      addPath(folder) {
        runner.state = { ...runner.state, path: [...new Set([folder, ...runner.state.path])] };
      },
      setEnv(name, value) {
        runner.state = { ...runner.state, env: { ...runner.state.env, [name]: value } };
      },
      rewrite: (word, replacement) => this.rewrites.push({ word, replacement }),
      differ: (difference) => this.differences.push(difference),
    };
  }
}
