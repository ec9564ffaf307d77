import type { Duplex, Readable, Writable } from 'node:stream';
import type { NetworkUse, SandboxDriver, SandboxSpec } from './sandbox.ts';

/** What a driver provides: an isolated, running supervisor. `SupervisedSandbox` does the rest for both drivers. */
export interface Machine {
  /** The supervisor's standard streams. */
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
  readonly env: Readonly<Record<string, string>>;
  /** Ends every process, and keeps the root's changes as a layer. */
  save(layer: string): Promise<void>;
  /** Ends every process and removes what was not saved. */
  remove(): Promise<void>;
}

export interface MachineSpec extends SandboxSpec {
  /** A builder fills the package store. It may write there and has the worker's network, so it runs no job. */
  isBuilder?: boolean;
}

export interface Machines extends Omit<SandboxDriver, 'start'> {
  /** Names the base system. */
  readonly variant: string;
  start(spec: MachineSpec): Promise<Machine>;
}

/** One command's way out of the sandbox. */
export interface Grant {
  /** `{proxy-port}` stands for the port of the proxy on the sandbox's loopback. */
  readonly env: Readonly<Record<string, string>>;
  /** Files that those variables and the package managers rely on. */
  readonly files: Readonly<Record<string, string | Uint8Array>>;
  /** Values that must reach neither a layer nor a log. */
  readonly secrets: readonly string[];
  /** Serves one proxy connection. `lineage` holds words from the command lines of the client and its ancestors. */
  serve(connection: Duplex, lineage: readonly string[]): void;
  /** Ends all connections, and says which hosts were asked for. */
  close(): NetworkUse;
}
