import { toolchains, image } from './toolchains.ts';
import { gdb } from '../c/gdb/gdb.ts';
import type { Language } from '../parts/language.ts';
import { cargoTest } from './cargo-test.ts';
import { ecosystem } from './ecosystem.ts';
import { proof } from './proof.ts';
import { grammars } from './syntax.ts';

export const rust: Language = {
  name: 'rust',
  title: 'Rust',
  toolchains, image, ecosystem,
  runners: [cargoTest],
  shimmed: ['cargo'],
  debugger: gdb,
  grammars,
  files: {
    runner: /(^|\/)(\.cargo\/|nextest\.toml$)/,
    lint: /(^|\/)(\.?(rustfmt|clippy)\.toml)$/,
    manifest: /(^|\/)(Cargo\.toml)$/,
  },
  proof,
};
