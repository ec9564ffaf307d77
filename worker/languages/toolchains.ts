import { NoSuchPackageError } from '../../sandbox/errors.ts';
import { HOME, type Sandbox } from '../../sandbox/sandbox.ts';
import { clip, oneLine } from '../../src/domain/text.ts';
import { condaTool, OTHER_TOOLCHAINS } from './other-toolchains.ts';
import { defaultHome, NoSuchToolchain, type Provided, type Supplier, type Toolchain } from './parts/toolchain.ts';
import { fits } from './parts/versions.ts';
import { LANGUAGES } from './registry.ts';

export const TOOLCHAINS: readonly Toolchain[] = [
  ...LANGUAGES.flatMap((language) => language.toolchains),
  ...OTHER_TOOLCHAINS,
];

const SCRIPT_TIMEOUT_MS = 10 * 60_000;
const RANGE = /[<>|~^]/;

export interface ToolchainOptions {
  sandbox: Sandbox;
  /** The variables of the job's machine, before any set-up step. */
  env: Readonly<Record<string, string>>;
  asOf?: string;
  signal?: AbortSignal;
  onProgress?: (line: string) => void;
  onSubstitution(sentence: string): void;
}

function toolchainNamed(name: string): Toolchain {
  if (!/^[a-z\d][\w.+-]*$/.test(name)) throw new NoSuchToolchain(`There is no toolchain named ${oneLine(name, 60)}.`);
  return TOOLCHAINS.find((toolchain) => toolchain.name === name) ?? condaTool(name);
}

/** Provides toolchains in one sandbox, each version once. Its methods reject with `NoSuchToolchain`. */
export class Toolchains {
  readonly #options: ToolchainOptions;
  readonly #provided = new Map<string, Promise<Provided>>();
  /** Our own scripts use what the job has chosen, so that installing pnpm does not fetch a second Node.js. */
  #chosenPath: string[] = [];
  readonly supplier: Supplier;

  constructor(options: ToolchainOptions) {
    this.#options = options;
    const { sandbox, asOf, signal } = options;
    this.supplier = { sandbox, asOf, signal, run: (script) => this.#run(script) };
  }

  /** Makes it available, without changing what any command name means. */
  provide(name: string, wanted: string, extras: readonly string[] = []): Promise<Provided> {
    const key = JSON.stringify([name, wanted, extras]);
    const provided = this.#provided.get(key) ?? this.#fetch(name, wanted.trim(), extras);
    this.#provided.set(key, provided);
    return provided;
  }

  /** As a set-up action does. The caller applies `path` and `env`. */
  async select(name: string, wanted: string, extras: readonly string[] = []): Promise<Provided> {
    const provided = await this.provide(name, wanted, extras);
    await toolchainNamed(name).select?.(this.supplier, provided, wanted, extras);
    this.#chosenPath = [...provided.path, ...this.#chosenPath];
    return provided;
  }

  /** Puts a preinstalled toolchain in the place of its stubs, and returns that place. */
  async fetchDefault(name: string): Promise<string> {
    const { preinstalled } = toolchainNamed(name);
    if (!preinstalled || preinstalled.proxy) throw new NoSuchToolchain(`${name} has no default version.`);
    const { home } = await this.provide(name, preinstalled.version);
    const link = defaultHome(name);
    await this.#run(`ln -sT ${home} "${link}.$$" && mv -T "${link}.$$" ${link}`);
    return link;
  }

  async #fetch(name: string, wanted: string, extras: readonly string[]): Promise<Provided> {
    const toolchain = toolchainNamed(name);
    const usual = toolchain.usual ?? toolchain.preinstalled?.version ?? '';
    // As on GitHub, a range is met by what the image has if it can be.
    const range = RANGE.test(wanted) && /^\d/.test(usual) && fits(`${usual}.99`, wanted) ? usual : wanted;
    this.#options.onProgress?.(`Providing ${toolchain.title} ${range}`);
    const provided = await toolchain.provide(this.supplier, range, extras).catch((error) => {
      throw error instanceof NoSuchPackageError ? new NoSuchToolchain(error.message) : error;
    });
    if (provided.substitution) this.#options.onSubstitution(provided.substitution);
    return provided;
  }

  async #run(script: string): Promise<string> {
    const { sandbox, env, signal } = this.#options;
    const { exitCode, stdout, output } = await sandbox.run({
      argv: ['bash', '-ec', script],
      cwd: HOME,
      env: { ...env, PATH: [...this.#chosenPath, env.PATH].join(':') },
      network: {},
      timeoutMs: SCRIPT_TIMEOUT_MS,
      signal,
    });
    if (exitCode !== 0) throw new NoSuchToolchain(`A toolchain could not be installed:\n${clip(output.trim(), 1500)}`);
    return stdout.trim();
  }
}
