import type { Target } from './runner.ts';

/** Beyond this a filter risks the system's limit on one argument, and whole files are run instead. */
const MAX_FILTER_LENGTH = 30_000;

export interface OptionRules {
  /** Options that take no value. Any other is taken to own the word after it, which at worst runs more tests. */
  flags: RegExp;
  /** Options that choose tests, measure coverage or redirect the report. */
  dropped: RegExp;
}

/** A runner's options, less the files that it was given and the options that a focused run replaces. */
export function keptOptions(args: readonly string[], { flags, dropped }: OptionRules): string[] {
  const kept: string[] = [];
  for (const [index, word] of args.entries()) {
    if (!word.startsWith('-') || word === '--') continue;
    const name = word.replace(/=.*/s, '');
    if (dropped.test(name)) continue;
    kept.push(word);
    const next = args[index + 1];
    const takesValue = name === word && !flags.test(name) && !name.startsWith('--no-');
    if (takesValue && next !== undefined && !next.startsWith('-')) kept.push(next);
  }
  return kept;
}

export function distinct(values: readonly (string | undefined)[]): string[] {
  return [...new Set(values)].filter((value) => value !== undefined);
}

export function filesOf(targets: readonly Target[]): string[] {
  return distinct(targets.map((target) => target.file));
}

/** Empty when the tests cannot be picked by name, so that their files or units run whole. */
export function selectorsOf(targets: readonly Target[]): string[] {
  if (targets.some((target) => target.selector === undefined)) return [];
  const selectors = distinct(targets.map((target) => target.selector));
  return selectors.join().length > MAX_FILTER_LENGTH ? [] : selectors;
}

/** The option with a regular expression that matches these names and no others; nothing when there are no names. */
export function nameFilter(option: string, names: readonly string[], start = '^'): string[] {
  if (names.length === 0) return [];
  const escaped = names.map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return [option, `${start}(${escaped.join('|')})$`];
}
