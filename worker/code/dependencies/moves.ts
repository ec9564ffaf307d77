import type { Repository } from '../git/repository.ts';
import { type Ecosystem, FORMATS, type Format } from './formats.ts';

/** A package that one file names at another version than before. */
export interface DependencyMove {
  ecosystem: Ecosystem;
  name: string;
  file: string;
  /** A version, or a range as the file spells it; `*` for none. */
  from: string;
  to: string;
  /** `file` is a lockfile, so both versions are exact. */
  locked: boolean;
  /** A manifest asks for the package by name. */
  direct: boolean;
}

const MOST_FILES = 100;

function formatOf(file: string): Format | undefined {
  return /(^|\/)node_modules\//.test(file) ? undefined : FORMATS.find((format) => format.file.test(file));
}

/** Each package's versions, lowest first. A file that does not parse names nothing. */
async function versionsIn(
  repository: Repository,
  revision: string,
  file: string,
  format: Format,
): Promise<Map<string, string[]>> {
  const text = (await repository.readFile(revision, file))?.replace(/^\ufeff/, '') ?? '';
  const versions = new Map<string, string[]>();
  try {
    const requirements = format.read(text).sort(([, a], [, b]) => a.localeCompare(b, 'en', { numeric: true }));
    for (const [spelt, version] of requirements) {
      const name = format.ecosystem === 'pypi' ? spelt.toLowerCase().replace(/[-_.]+/g, '-') : spelt;
      versions.set(name, [...(versions.get(name) ?? []), version]);
    }
  } catch {}
  return versions;
}

async function directNames(repository: Repository, revision: string, ecosystem: Ecosystem): Promise<Set<string>> {
  const manifests = (await repository.listFiles(revision)).flatMap((file) => {
    const format = formatOf(file);
    return format?.ecosystem === ecosystem && !format.lockfile ? [{ file, format }] : [];
  });
  const names = new Set<string>();
  for (const { file, format } of manifests.sort((a, b) => a.file.length - b.file.length).slice(0, MOST_FILES)) {
    for (const name of (await versionsIn(repository, revision, file, format)).keys()) names.add(name);
  }
  return names;
}

/** The packages whose version differs between two commits or trees, once for each file that says so. */
export async function dependencyMoves(
  repository: Repository,
  before: string,
  after: string,
): Promise<DependencyMove[]> {
  const changed = (await repository.changes(before, after)).filter(({ path }) => formatOf(path));
  const moves: DependencyMove[] = [];
  for (const { path: file, oldPath = file } of changed.slice(0, MOST_FILES)) {
    const format = formatOf(file);
    if (!format) continue;
    const { ecosystem, lockfile: locked = false } = format;
    const old = await versionsIn(repository, before, oldPath, format);
    const direct = locked ? await directNames(repository, after, ecosystem) : null;
    for (const [name, versions] of await versionsIn(repository, after, file, format)) {
      // A lockfile may hold several versions of a package, of which some stay.
      const earlier = old.get(name) ?? [];
      const gone = earlier.findLast((version) => !versions.includes(version));
      const come = versions.findLast((version) => !earlier.includes(version));
      const [from, to] = [gone ?? earlier.at(-1), come ?? versions.at(-1)];
      if ((gone || come) && from && to)
        moves.push({ ecosystem, name, file, from, to, locked, direct: direct?.has(name) ?? true });
    }
  }
  return moves;
}

/** One move for each package, direct ones first, with a lockfile's exact versions where there are any. */
export function movedPackages(moves: readonly DependencyMove[]): DependencyMove[] {
  const exactLast = moves.toSorted((a, b) => Number(a.locked) - Number(b.locked));
  const byName = new Map(exactLast.map((move) => [`${move.ecosystem} ${move.name}`, move]));
  return [...byName.values()].sort((a, b) => Number(b.direct) - Number(a.direct));
}
