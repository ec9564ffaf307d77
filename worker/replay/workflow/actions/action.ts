/** An action's `with`, evaluated. What is missing or unknown is left out. */
export type Inputs = Readonly<Record<string, string | undefined>>;

export interface ActionCall {
  inputs: Inputs;
  /** What follows the `@`. */
  ref: string;
  readFile(path: string): Promise<string | null>;
}

/** What stands in for an action that downloads a toolchain, which the sandbox gets in its own way. */
export interface StandIn {
  /** Of several versions, one a line, the last becomes the default. */
  toolchains?: Record<string, string | undefined>;
  /** Further parts of the toolchain, such as Rust's components and targets. */
  extras?: string[];
  /** What the action goes on to run. */
  run?: string;
  cwd?: string;
  /** Variables that it sets for later steps. */
  env?: Record<string, string>;
  /** A service that it starts. */
  image?: string;
  /** How the stand-in falls short of the action. */
  difference?: string;
}

/** By lower-case `owner/name`. */
export type ActionTable = Record<string, (call: ActionCall) => StandIn | Promise<StandIn>>;

/** Joins the words that are present. */
export function words(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(' ').replace(/\s+/g, ' ').trim();
}

export function listOf(input: string | undefined): string[] {
  return (input ?? '').split(/[\s,]+/).filter(Boolean);
}
