import { satisfies, validRange } from '@renovatebot/pep440';
import semver from 'semver';

const NEWEST = /^(|\*|x|latest|stable|current|node|newest|ga)$/i;
/** Operators that npm's ranges do not have. A comma is Python's "and". */
const PYTHON_SPECIFIER = /==|~=|!=|,/;
const PRERELEASE = /\d[._-]?(a|b|rc|alpha|beta|dev|pre)/;

export interface ChosenVersion {
  version: string;
  /** False for the nearest substitute. */
  fits: boolean;
}

function numbersOf(version: string): semver.SemVer {
  return semver.coerce(version, { loose: true }) ?? new semver.SemVer('0.0.0');
}

export function newestFirst(versions: readonly string[]): string[] {
  return [...new Set(versions)].sort((a, b) => semver.rcompare(numbersOf(a), numbersOf(b)));
}

export function isNewest(wanted: string): boolean {
  return NEWEST.test(wanted.trim());
}

/** Understands npm's ranges, `3.x`, Python's specifiers, and words for the newest. */
export function fits(version: string, wanted: string): boolean {
  if (isNewest(wanted)) return true;
  if (PYTHON_SPECIFIER.test(wanted) && validRange(wanted)) return satisfies(numbersOf(version).version, wanted);
  return semver.satisfies(numbersOf(version), wanted, { loose: true });
}

function distance(version: string, target: semver.SemVer): number {
  const { major, minor, patch } = numbersOf(version);
  // Between two that are equally far, the newer is likelier to run the code.
  const gap = (have: number, want: number): number => Math.abs(have - want) + (have < want ? 0.5 : 0);
  if (major !== target.major) return gap(major, target.major) * 1e6;
  return minor === target.minor ? gap(patch, target.patch) : gap(minor, target.minor) * 1e3;
}

/** The newest release that fits, else a pre-release that does, or else the nearest release. */
export function chooseVersion(available: readonly string[], wanted: string): ChosenVersion | undefined {
  const all = newestFirst(available);
  const releases = all.filter((version) => !PRERELEASE.test(version));
  const fitting = [...releases, ...all].find((version) => fits(version, wanted));
  if (fitting) return { version: fitting, fits: true };
  const target = semver.coerce(wanted, { loose: true });
  const [nearest] = target ? releases.toSorted((a, b) => distance(a, target) - distance(b, target)) : releases;
  return nearest === undefined ? undefined : { version: nearest, fits: false };
}

/** `1.22` for `1.22.3`. */
export function minorOf(version: string): string {
  return version.split('.').slice(0, 2).join('.');
}
