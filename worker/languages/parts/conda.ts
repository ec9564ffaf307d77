import { NoSuchToolchain, type Provided, providedAt, type Supplier } from './toolchain.ts';
import { type ChosenVersion, chooseVersion } from './versions.ts';

/** A program that conda-forge builds. */
export interface CondaPackage {
  name: string;
  title: string;
  /** What to install for one version. The default is the package alone. */
  specs?(version: string): string[];
  /** It needs nothing but the base system, whatever its package asks for. */
  standsAlone?: boolean;
}

/** Goes by the supplier's date, unless nothing fitted then: conda-forge builds a release some days after its makers. */
export async function findVersion(
  { sandbox, asOf, signal }: Supplier,
  { name, title }: CondaPackage,
  wanted: string,
): Promise<ChosenVersion> {
  const published = await sandbox.packageVersions(name, signal);
  const versionsBy = (time: number): string[] =>
    published.filter(({ publishedAt }) => (publishedAt?.getTime() ?? 0) <= time).map(({ version }) => version);
  const then = asOf === undefined ? undefined : chooseVersion(versionsBy(Date.parse(asOf)), wanted);
  const chosen = then?.fits ? then : chooseVersion(versionsBy(Infinity), wanted);
  if (!chosen) throw new NoSuchToolchain(`conda-forge has no ${title} for this machine.`);
  return chosen;
}

export async function installVersion(
  { sandbox, signal }: Supplier,
  { name, specs, standsAlone }: CondaPackage,
  version: string,
  extras: readonly string[] = [],
): Promise<Provided> {
  const { prefix } = await sandbox.provide({
    specs: [...(specs?.(version) ?? [`${name} ==${version}`]), ...extras],
    withoutDependencies: standsAlone,
    signal,
  });
  return providedAt(prefix, version);
}

export function substitutionOf(title: string, used: string, wanted: string): string {
  return `${title} ${used} was used in place of ${wanted}, which could not be had.`;
}

/** The newest version that fits, or else the nearest, with the substitution stated. */
export async function fromConda(
  supplier: Supplier,
  condaPackage: CondaPackage,
  wanted: string,
  extras?: readonly string[],
): Promise<Provided> {
  const { version, fits } = await findVersion(supplier, condaPackage, wanted);
  const provided = await installVersion(supplier, condaPackage, version, extras);
  return fits ? provided : { ...provided, substitution: substitutionOf(condaPackage.title, version, wanted) };
}

/** From conda-forge, whose packages all repositories share, when it has the version; or else from `other`. */
export async function fromCondaOr(
  supplier: Supplier,
  condaPackage: CondaPackage,
  wanted: string,
  other: () => Promise<Provided>,
): Promise<Provided> {
  if ((await findVersion(supplier, condaPackage, wanted)).fits) return fromConda(supplier, condaPackage, wanted);
  return other().catch((error) => {
    if (error instanceof NoSuchToolchain) return fromConda(supplier, condaPackage, wanted);
    throw error;
  });
}

/** Keeps a prefix's other programs off `PATH`, where the likes of `xml2-config` would mislead the project's build. */
export async function withOnly(supplier: Supplier, provided: Provided, programs: readonly string[]): Promise<Provided> {
  const home = `${provided.home}/own`;
  await supplier.run(
    `mkdir -p ${home}/bin; for name in ${programs.join(' ')}; do ln -sf ../../bin/$name ${home}/bin; done`,
  );
  return { ...provided, home, path: [`${home}/bin`] };
}
