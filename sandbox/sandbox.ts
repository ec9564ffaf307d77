import type { Duplex, Readable, Writable } from 'node:stream';

/** The checkout. The path is fixed, so installed environments stay valid from one sandbox to the next. */
export const CHECKOUT = '/workspace';
/** `$HOME`: package caches and virtual environments. Saved in layers, like the whole root. */
export const HOME = '/home/sandbox';
/** The harness's own files: reports, full outputs, helper scripts. Empty at every start and never saved. */
export const SCRATCH = '/scratch';

/** What a command may reach beyond the sandbox's own loopback. */
export interface NetworkAccess {
  /** Hosts allowed besides the package registries and the operator's list, as `host` or `host:port`. */
  extraHosts?: readonly string[];
  /** Passes the private registry credentials that the operator named. Only for installing an unpatched commit. */
  withCredentials?: boolean;
  /** Lets it read public repositories as if from github.com, with no route to that. */
  repositories?: PublicRepositories;
  /** What it is given when it downloads one of these toolchains' install scripts. */
  installScripts?: InstallScripts;
}

/** Each makes a script from the version that the address names, or `latest`. */
export type InstallScripts = Record<'uv' | 'poetry' | 'rustup' | 'bun' | 'deno', (version: string) => string>;

/** An archive, a single file or something of a release. */
export interface PublicFile {
  /** As `owner/name`. */
  repository: string;
  /** The rest of its address on github.com, such as `archive/v1.0.zip`. */
  file: string;
  wantsJson: boolean;
}

/** What the worker can read of GitHub with no token. Null means that it has no such thing to give. */
export interface PublicRepositories {
  gitDir(fullName: string): Promise<string | null>;
  download(file: PublicFile): Promise<Response | null>;
}

/** Packages from conda-forge that share one prefix. */
export interface PackageRequest {
  /** Match specs without channel or brackets, such as `python 3.12.*` or `nodejs >=20,<21`. */
  specs: readonly string[];
  /** Leaves out what was published later. */
  asOf?: Date;
  /** Installs only the packages that `specs` names. */
  withoutDependencies?: boolean;
  signal?: AbortSignal;
  /** Told when something has to be fetched first. */
  onProgress?: (line: string) => void;
}

export interface ProvidedPackages {
  /** The job may write here, through its layer. Its `bin` is not put on `PATH`. */
  prefix: string;
  /** Of every package in the prefix, by name. */
  versions: Record<string, string>;
  /** What the packages' activation scripts set, such as `JAVA_HOME`. Never `PATH`. */
  env: Record<string, string>;
}

export interface PackageVersion {
  version: string;
  /** When its first build was published. Null for the oldest packages, which do not say. */
  publishedAt: Date | null;
}

export interface ProcessSpec {
  argv: readonly string[];
  /** Absolute, or relative to the checkout, which is the default. */
  cwd?: string;
  /** Laid over the sandbox's own `env`. */
  env?: Readonly<Record<string, string>>;
  /** Left out, the process has only the sandbox's loopback. */
  network?: NetworkAccess;
}

export interface Command extends ProcessSpec {
  timeoutMs: number;
  stdin?: string | Uint8Array;
  /** Output beyond this loses its middle. The default is 1 MiB. */
  maxOutputBytes?: number;
  /** A file in the sandbox that receives the output uncut. */
  outputFile?: string;
  /** What the command leaves running goes on until the sandbox ends, without its network and unheard. */
  leaveRunning?: boolean;
  /** Aborting kills the command and rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface CommandResult {
  /** 128 plus the signal's number when a signal ended it; 127 when the program was not found. */
  exitCode: number;
  stdout: string;
  /** Standard output and standard error, in order of arrival. */
  output: string;
  truncated: boolean;
  /** The limit that ended the command, if one did. */
  killedBy: 'time' | 'memory' | 'processes' | 'disk' | null;
  /** Only after `leaveRunning`. */
  leftRunning?: boolean;
  durationMs: number;
  network: NetworkUse;
}

/** The hosts that a command asked for, as `host:port`. */
export interface NetworkUse {
  reached: string[];
  refused: string[];
  /** Those of `reached` to which no connection could be made, if there are any. */
  unanswered?: string[];
}

/** A long-lived process: a debugger or a service. It ends with the sandbox at the latest. */
export interface SandboxProcess {
  /** As seen inside the sandbox. It is also the id of the process group. */
  readonly pid: number;
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
  readonly exited: Promise<number>;
  /** Signals the whole process group. The default is SIGKILL. */
  kill(signal?: NodeJS.Signals): void;
}

export interface Sandbox {
  /** What every process starts with: `PATH`, `HOME` and toolchain settings, and nothing of the worker's. */
  readonly env: Readonly<Record<string, string>>;
  /** A Node.js binary for the harness's own scripts, whichever version the project uses. */
  readonly nodePath: string;
  /** Resolves when the command ends, having killed whatever it left running unless told otherwise. */
  run(command: Command): Promise<CommandResult>;
  spawn(spec: ProcessSpec): Promise<SandboxProcess>;
  /** Connects to a port on the sandbox's loopback. */
  connect(port: number): Promise<Duplex>;
  /** Resolves to null when there is no such file, and rejects for anything but a regular file within `maxBytes`. */
  readFile(path: string, maxBytes?: number): Promise<Buffer | null>;
  /** Creates missing folders. An existing file keeps its mode. */
  writeFile(path: string, content: string | Uint8Array | Readable): Promise<void>;
  /**
   * Makes packages available, fetching them on first use, even while a command runs. They stay in saved layers, where
   * the same request gives the same answer. Rejects with `NoSuchPackageError` when nothing satisfies the specs.
   */
  provide(request: PackageRequest): Promise<ProvidedPackages>;
  /** The versions of a conda-forge package for this machine, oldest first. Empty for an unknown name. */
  packageVersions(name: string, signal?: AbortSignal): Promise<PackageVersion[]>;
  /** Ends the sandbox and keeps its files as a layer, replacing one of the same name. */
  saveAs(layer: string): Promise<void>;
  close(): Promise<void>;
}

export interface SandboxSpec {
  /** Starts from this layer's files. Nothing that the sandbox does changes the layer. */
  layer?: string;
}

/** Saved file systems. Names are lower-case letters, digits and hyphens. */
export interface LayerStore {
  has(layer: string): Promise<boolean>;
  /** Includes layers that can no longer be started, but still take space. */
  list(): Promise<string[]>;
  remove(layer: string): Promise<void>;
  /** Removes layers that are too old, then the least recently used, sparing those in use. */
  prune(limits: { maxBytes: number; maxAgeMs: number }): Promise<void>;
}

export interface SandboxDriver {
  readonly name: 'docker' | 'bubblewrap';
  readonly layers: LayerStore;
  start(spec?: SandboxSpec): Promise<Sandbox>;
  /** Removes sandboxes whose worker has died, and returns how many there were. */
  removeOrphans(): Promise<number>;
}
