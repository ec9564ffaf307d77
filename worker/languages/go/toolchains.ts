import { HOME } from '../../../sandbox/sandbox.ts';
import { type CondaPackage, findVersion, fromConda, fromCondaOr } from '../parts/conda.ts';
import {
  type ImageSettings,
  NoSuchToolchain,
  type Provided,
  providedAt,
  type Supplier,
  type Toolchain,
} from '../parts/toolchain.ts';
import { fits } from '../parts/versions.ts';

/** The build without cgo differs from the other only in its defaults, and needs none of conda-forge's compilers. */
const GO: CondaPackage = { name: 'go-nocgo', title: 'Go' };

/** Go's makers have published each release as a module since 1.21, which any later go command can fetch. */
async function fromModuleProxy(supplier: Supplier, wanted: string): Promise<Provided> {
  const [, minor, patch] = /^(1\.\d+)(?:\.(\d+)|\.x)?$/.exec(wanted) ?? [];
  if (!minor || !fits(minor, '>=1.21')) throw new NoSuchToolchain(`Go ${wanted} is not published as a module.`);
  const go = `${(await fromConda(supplier, GO, 'latest')).home}/bin/go`;
  const release = patch ? wanted : await supplier.download(`${go} list -m -f '{{.Version}}' go@${minor}`);
  return providedAt(await supplier.download(`GOTOOLCHAIN=go${release} ${go} env GOROOT`), release);
}

async function rangeOf(supplier: Supplier, wanted: string): Promise<string> {
  if (wanted !== 'oldstable') return wanted.replace(/^(go|v)/, '');
  const { version } = await findVersion(supplier, GO, 'stable');
  return `1.${Number(version.split('.')[1]) - 1}`;
}

const go: Toolchain = {
  name: 'go',
  title: 'Go',
  preinstalled: { version: '1.24', programs: ['go', 'gofmt'] },
  async provide(supplier, wanted) {
    const range = await rangeOf(supplier, wanted);
    return fromCondaOr(supplier, GO, range, () => fromModuleProxy(supplier, range));
  },
};

const dlv: Toolchain = {
  name: 'dlv',
  title: 'Delve',
  provide: (supplier, wanted) => fromConda({ ...supplier, asOf: undefined }, { name: 'delve', title: 'Delve' }, wanted),
};

export const toolchains: Toolchain[] = [go, dlv];

export function image(): ImageSettings {
  return {
    path: [`${HOME}/go/bin`],
    // The defaults of Go's own builds, which conda-forge's change.
    defaultFiles: { [`${HOME}/.config/go/env`]: 'CC=gcc\nCXX=g++\nCGO_ENABLED=1\nGOTOOLCHAIN=auto\n' },
  };
}
