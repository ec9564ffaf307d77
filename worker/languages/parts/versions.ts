import semver from 'semver';
import type { Setup } from './ecosystem.ts';

export interface Installed {
  /** Three numbers. */
  version: string;
  location: string;
}

/** Reads lines of a location, a tab, and text with a version in it. */
export function parseInstalled(listing: string | null): Installed[] {
  return (listing ?? '').split('\n').flatMap((line) => {
    const [location = '', text] = line.split('\t');
    const version = semver.coerce(text)?.version;
    return version ? [{ version, location }] : [];
  });
}

/** Every program of this name on `PATH`, in order. */
export async function installedOnPath(setup: Setup, program: string): Promise<Installed[]> {
  const script = `type -ap ${program} | while read -r at; do printf '%s\\t%s\\n' "$at" "$("$at" --version)"; done`;
  return parseInstalled(await setup.ask(script));
}

/** Understands npm's ranges, Python's specifiers and `3.x`. Null for a name such as `stable` or `pypy3.10`. */
export function rangeOf(wanted: string): string | null {
  const clauses = wanted.split(',').filter((clause) => !clause.includes('!='));
  return semver.validRange(clauses.join(' ').replace(/~=\s*/g, '^').replaceAll('==', '='), { loose: true });
}

function distance(version: string, target: semver.SemVer): number {
  const { major, minor, patch } = new semver.SemVer(version);
  // Between two that are equally far, the newer is likelier to run the code.
  const gap = (have: number, want: number): number => Math.abs(have - want) + (have < want ? 0.5 : 0);
  if (major !== target.major) return gap(major, target.major) * 1e6 + (major < target.major ? -minor : minor);
  return gap(minor, target.minor) * 1e3 + gap(patch, target.patch);
}

/** The first version that fits, or else the nearest. `installed` starts with the machine's default. */
export function chooseVersion(
  installed: readonly Installed[],
  wanted: string,
): (Installed & { fits: boolean }) | undefined {
  const range = rangeOf(wanted);
  const fitting = range === null ? undefined : installed.find(({ version }) => semver.satisfies(version, range));
  if (fitting) return { ...fitting, fits: true };
  const target = range === null ? semver.coerce(wanted) : semver.minVersion(range);
  const [nearest] = target
    ? installed.toSorted((a, b) => distance(a.version, target) - distance(b.version, target))
    : installed;
  return nearest && { ...nearest, fits: false };
}

/** Chooses, and states a substitution among the differences. */
export function pickVersion(
  setup: Setup,
  label: string,
  installed: readonly Installed[],
  wanted: string,
): Installed | undefined {
  const chosen = chooseVersion(installed, wanted);
  if (chosen && !chosen.fits) setup.differ(`${label} ${chosen.version} was used in place of ${wanted}.`);
  return chosen;
}
