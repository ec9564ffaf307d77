import { NoSuchPackageError } from '../../sandbox/errors.ts';
import { HOME, type NetworkAccess, type Sandbox } from '../../sandbox/sandbox.ts';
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
  /** For what the sandbox's commands ask for. They can change any program there, so it runs none with network. */
  readonly offline: Supplier;
  readonly #online: Supplier;

  constructor(options: ToolchainOptions) {
    this.#options = options;
    const { sandbox, asOf, signal } = options;
    const run = (script: string): Promise<string> => this.#run(script);
    const refuse = (): Promise<string> =>
      Promise.reject(new NoSuchToolchain('Only a set-up step can install this toolchain.'));
    this.offline = { sandbox, asOf, signal, run, download: refuse };
    this.#online = { ...this.offline, download: (script) => this.#run(script, {}) };
  }

  /** For a command in the sandbox. It changes what no command name means. */
  provide(name: string, wanted: string): Promise<Provided> {
    return this.#once(this.offline, name, wanted, []);
  }

  /** As a set-up action does. The caller applies `path` and `env`. */
  async select(name: string, wanted: string, extras: readonly string[] = []): Promise<Provided> {
    const provided = await this.#once(this.#online, name, wanted, extras);
    await toolchainNamed(name).select?.(this.#online, provided, wanted, extras);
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

  #once(supplier: Supplier, name: string, wanted: string, extras: readonly string[]): Promise<Provided> {
    const key = JSON.stringify([name, wanted, extras, supplier === this.offline]);
    const provided = this.#provided.get(key) ?? this.#fetch(supplier, name, wanted.trim(), extras);
    this.#provided.set(key, provided);
    return provided;
  }

  async #fetch(supplier: Supplier, name: string, wanted: string, extras: readonly string[]): Promise<Provided> {
    const toolchain = toolchainNamed(name);
    const usual = toolchain.usual ?? toolchain.preinstalled?.version ?? '';
    // As on GitHub, a range is met by what the image has if it can be.
    const range = RANGE.test(wanted) && /^\d/.test(usual) && fits(`${usual}.99`, wanted) ? usual : wanted;
    this.#options.onProgress?.(`Providing ${toolchain.title} ${range}`);
    const provided = await toolchain.provide(supplier, range, extras).catch((error) => {
      throw error instanceof NoSuchPackageError ? new NoSuchToolchain(error.message) : error;
    });
    if (provided.substitution) this.#options.onSubstitution(provided.substitution);
    return provided;
  }

  async #run(script: string, network?: NetworkAccess): Promise<string> {
    const { sandbox, env, signal } = this.#options;
    const { exitCode, stdout, output } = await sandbox.run({
      argv: ['bash', '-ec', script],
      cwd: HOME,
      env: { ...env, PATH: [...this.#chosenPath, env.PATH].join(':') },
      network,
      timeoutMs: SCRIPT_TIMEOUT_MS,
      signal,
    });
    if (exitCode !== 0) throw new NoSuchToolchain(`A toolchain could not be installed:\n${clip(output.trim(), 1500)}`);
    return stdout.trim();
  }
}
