import { textOf, Unknown } from './expressions.ts';
import { foreignSystemOf, type Leg, leavesOf, runnerOf } from './legs.ts';

const UNUSUAL =
  /nightly|beta|alpha|\brc|dev\b|canary|experiment|pypy|graal|jython|\btip\b|head|next|\bea\b|(?<![a-z])min|msrv|lowest|oldest|\d+t\b|arm|aarch|musl|wasm|i[36]86|32|s390|ppc|riscv|cross|[atm]san|saniti|miri|windows|macos|android/i;

/** Orders legs with the most ordinary first: Linux, nothing experimental, and a recent toolchain. */
export function byPreference<T>(items: T[], legOf: (item: T) => Leg): T[] {
  const rated = items.map((item) => ({ item, oddity: oddityOf(legOf(item)), version: versionOf(legOf(item)) }));
  const least = Math.min(...rated.map(({ oddity }) => oddity));
  const versions = [...new Set(rated.filter(({ oddity }) => oddity === least).map(({ version }) => version))];
  versions.sort((a, b) => b.localeCompare(a, 'en', { numeric: true }));
  // The newest of several numbered versions is often a preview.
  if (versions.length > 3 && /^\d/.test(versions[0] ?? '')) versions.push(...versions.splice(0, 1));
  rated.sort((a, b) => a.oddity - b.oddity || versions.indexOf(a.version) - versions.indexOf(b.version));
  return rated.map(({ item }) => item);
}

function oddityOf(leg: Leg): number {
  const { values, opaque } = leg.combination;
  const leaves = leavesOf(values);
  const flags = Object.entries(values).filter(([key, value]) => value === true && UNUSUAL.test(key));
  const unusual = leaves.filter((value) => value instanceof Unknown || UNUSUAL.test(textOf(value)));
  return (foreignSystemOf(runnerOf(leg)) ? 100 : 0) + (opaque ? 10 : 0) + flags.length + unusual.length;
}

function versionOf(leg: Leg): string {
  const texts = leavesOf(leg.combination.values).map(textOf);
  return texts.find((text) => /^(\d[\d.x]*|stable|lts\/\*)$/.test(text)) ?? '';
}
