import type { Grammar } from '../../code/syntax/grammar.ts';
import type { Debugger } from './debugger.ts';
import type { Ecosystem } from './ecosystem.ts';
import type { FileNames } from './file-names.ts';
import type { Fixers } from './fixers.ts';
import type { FrameFormat } from './frames.ts';
import type { Lacking } from './lacking.ts';
import type { Probes } from './probes.ts';
import type { ProofRules } from './proof-rules.ts';
import type { Runner } from './runner.ts';
import type { ImageContext, ImageSettings, Toolchain } from './toolchain.ts';

/** All that we know of one language. Its folder holds these parts, and in `guest/` what runs inside the sandbox. */
export interface Language {
  /** Also the name of its folder. */
  readonly name: string;
  readonly title: string;
  /** Its compilers, runtimes and package managers, at any version. */
  readonly toolchains: readonly Toolchain[];
  image?(context: ImageContext): ImageSettings;
  /** Its manifests, and how a project is installed from them. */
  readonly ecosystem: Ecosystem;
  readonly runners: readonly Runner[];
  /** The programs in front of which a shim stands, to run `guest/wrap.sh` and to put `guest/preload.sh` back. */
  readonly shimmed: readonly string[];
  readonly debugger: Debugger | Lacking;
  readonly probes: Probes;
  readonly grammars: readonly Grammar[];
  readonly frames: FrameFormat;
  readonly fixers: Fixers;
  readonly files: FileNames;
  readonly proof: ProofRules;
}
