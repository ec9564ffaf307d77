import type { Values } from '../expressions.ts';

/** An action's `with`, evaluated. What is missing or unknown is left out. */
export type Inputs = Readonly<Record<string, string | undefined>>;

export interface ActionCall {
  inputs: Inputs;
  /** What follows the `@`. */
  ref: string;
  readFile(path: string): Promise<string | null>;
}

/** What stands in for an action, whose own code is never run. */
export interface StandIn {
  toolchains?: Record<string, string | undefined>;
  run?: string;
  cwd?: string;
  shell?: string;
  /** Variables that it sets for later steps. */
  env?: Record<string, string>;
  /** Its outputs. Left out, they are unknown. */
  outputs?: Values;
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
