import { HOME } from '../../../sandbox/sandbox.ts';
import { shellQuote } from '../../../src/domain/text.ts';
import { type CondaPackage, findVersion, fromConda, installVersion } from '../parts/conda.ts';
import { guestFile } from '../parts/guest.ts';
import type { ImageContext, ImageSettings, Supplier, Toolchain } from '../parts/toolchain.ts';

const HOST = `${process.arch === 'arm64' ? 'aarch64' : 'x86_64'}-unknown-linux-gnu`;
const RUSTUP = guestFile('rust', 'rustup.sh');
const TARGET = /^(?!rust|llvm)\w+-\w/;
const UNSTABLE = /^(nightly|beta)(?:-(\d{4}-\d\d-\d\d))?$/;
/** A nightly is the release of twelve weeks later, in the making. */
const NIGHTLY_LEAD_MS = 12 * 7 * 24 * 3_600_000;

/** It holds Cargo, Clippy and rustfmt too, and links with the system's compiler. */
const RUST: CondaPackage = {
  name: 'rust',
  title: 'Rust',
  specs: (version) => [`rust ==${version}`, `rust-std-${HOST} ==${version}`],
  standsAlone: true,
};

/** Reads `stable minus 2 releases` and `stable 6 months ago`, which dtolnay/rust-toolchain allows. */
async function rangeOf(supplier: Supplier, wanted: string): Promise<string> {
  const [, count, unit = ''] = /^stable (?:minus )?(\d+) (release|week|month|year)/.exec(wanted) ?? [];
  if (!count) return wanted;
  const releasesEach = { release: 1, week: 1 / 6, month: 0.725, year: 8.7 }[unit] ?? 1;
  const { version } = await findVersion(supplier, RUST, 'stable');
  return `1.${Number(version.split('.')[1]) - Math.round(Number(count) * releasesEach)}`;
}

const rust: Toolchain = {
  name: 'rust',
  title: 'Rust',
  preinstalled: {
    version: 'stable',
    programs: [
      'cargo',
      'rustc',
      'rustdoc',
      'rustfmt',
      'cargo-fmt',
      'cargo-clippy',
      'clippy-driver',
      'rust-gdb',
      'rustup',
    ],
    proxy: RUSTUP,
  },
  // `PATH` keeps the proxies, so that `cargo +1.70` and a rust-toolchain file still count.
  async provide(supplier, given) {
    const wanted = given.replace(`-${HOST}`, '');
    const [, channel, day] = UNSTABLE.exec(wanted) ?? [];
    if (!channel) return { ...(await fromConda(supplier, RUST, await rangeOf(supplier, wanted))), path: [] };
    const asOf = day ? new Date(Date.parse(day) + NIGHTLY_LEAD_MS).toISOString() : supplier.asOf;
    const stable = await fromConda({ ...supplier, asOf }, RUST, 'stable');
    const features = channel === 'nightly' ? ', with unstable features allowed,' : '';
    return { ...stable, path: [], substitution: `Rust ${stable.version}${features} was used in place of ${wanted}.` };
  },
  async select(supplier, { version }, wanted, extras) {
    const name = shellQuote(wanted.includes(' ') ? version : wanted);
    const parts = extras.map((part) => `${TARGET.test(part) ? '--target' : '--component'} ${shellQuote(part)}`);
    await supplier.run(`${RUSTUP} rustup install ${name} ${parts.join(' ')}\n${RUSTUP} rustup default ${name}`);
  },
};

/** What `rustup target add` and `rustup component add` fetch. `wanted` is a Rust version, a space and the package. */
const component: Toolchain = {
  name: 'rust-component',
  title: 'a component of Rust',
  provide(supplier, wanted) {
    const [version = '', part = ''] = wanted.split(' ');
    const name = `rust-${part.replace(/[^\w.-]/g, '')}`;
    return installVersion(supplier, { name, title: name, standsAlone: true }, version.replace(/[^\d.]/g, ''));
  },
};

export const toolchains: Toolchain[] = [rust, component];

export function image({ asOf }: ImageContext): ImageSettings {
  // Before 1.70 Cargo prefers its index's git repository, which is not a registry's host.
  return {
    path: [`${HOME}/.cargo/bin`],
    env: {
      CARGO_REGISTRIES_CRATES_IO_PROTOCOL: 'sparse',
      // `cargo install` takes no date. The nearest thing is to choose releases that the compiler of that day can build.
      ...(asOf && { CRATES_PUBLISHED_BEFORE: asOf, CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS: 'fallback' }),
    },
    defaultFiles: { [`${HOME}/.cargo/env`]: '# Cargo is on PATH already.\n' },
  };
}
