import { HOME, type Sandbox } from '../../../sandbox/sandbox.ts';

/** Where we keep what we install for a job. It is saved with the job's layer. */
export const TOOLS = `${HOME}/.agent-fix/tools`;
/** Outside the home folder, as on GitHub: pre-commit passes over a Node.js or Go in there, and downloads its own. */
export const PREINSTALLED = '/opt/preinstalled';
/** The port of `guest/broker.mjs`, through which a command asks the worker for a toolchain. No system hands it out. */
export const BROKER_PORT = 61713;

/** A toolchain that is ready in a sandbox. */
export interface Provided {
  /** The exact one. */
  version: string;
  /** Its programs are in `bin/` there. */
  home: string;
  /** To go in front of `PATH`. */
  path: string[];
  env: Record<string, string>;
  /** A sentence, when this is not what was asked for. */
  substitution?: string;
}

/** The sandbox, while a toolchain is being provided in it. */
export interface Supplier {
  readonly sandbox: Sandbox;
  /** "Latest" means the latest at this ISO time. */
  readonly asOf: string | undefined;
  readonly signal: AbortSignal | undefined;
  /** Runs a script of ours in the home folder, without network. Rejects with `NoSuchToolchain` if it fails. */
  run(script: string): Promise<string>;
  /** The same with the registries open. It always rejects when a command in the sandbox asked for the toolchain. */
  download(script: string): Promise<string>;
}

/** A toolchain that GitHub's image has without a set-up step. It is fetched from conda-forge when first called. */
export interface Preinstalled {
  version: string;
  programs: readonly string[];
  /** A guest script that stands for the programs for good, because it chooses a version on each call. */
  proxy?: string;
}

export interface Toolchain {
  /** Its key in a plan's toolchains. */
  readonly name: string;
  readonly title: string;
  /** The version that meets a range if it can, where none is preinstalled by us. */
  readonly usual?: string;
  readonly preinstalled?: Preinstalled;
  /**
   * `wanted` is as a workflow or a manifest spells it. `extras` are its optional parts: more packages for
   * Python, components and targets for Rust.
   */
  provide(supplier: Supplier, wanted: string, extras: readonly string[]): Promise<Provided>;
  /** Makes it the job's default, where `PATH` does not. */
  select?(supplier: Supplier, provided: Provided, wanted: string, extras: readonly string[]): Promise<void>;
}

/** What every command of a job needs for a language's tools to work, at whichever version. */
export interface ImageSettings {
  /** Folders into which its package managers install programs. */
  path?: readonly string[];
  env?: Readonly<Record<string, string>>;
  /** By absolute path. */
  files?: Readonly<Record<string, string>>;
  /** Files that the job may change, which are written only where they are missing. */
  defaultFiles?: Readonly<Record<string, string>>;
}

export interface ImageContext {
  asOf: string | undefined;
  /** The repository's files. */
  files: readonly string[];
}

/** Where a preinstalled toolchain's `bin/` is, before and after it has been fetched. */
export function defaultHome(name: string): string {
  return `${PREINSTALLED}/${name}`;
}

export function providedAt(home: string, version: string, substitution?: string): Provided {
  return { version, home, path: [`${home}/bin`], env: {}, substitution };
}

/** The message names the toolchain and why it cannot be had. */
export class NoSuchToolchain extends Error {
  override readonly name = 'NoSuchToolchain';
}
