/** How a checking command becomes the one that fixes what it checks, over the same files with the same settings. */
export type CheckToFix = readonly [check: RegExp, fix: (command: string) => string];

/** What a language's own tools can repair without a model. */
export interface Fixers {
  checks: readonly CheckToFix[];
  /** The command that brings each lockfile up to date with its manifest. */
  lockfiles: Readonly<Record<string, string>>;
}
