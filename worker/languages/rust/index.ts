import { gdb } from '../c/gdb/gdb.ts';
import { buildPreload } from '../c/probes.ts';
import type { Language } from '../parts/language.ts';
import { cargoTest } from './cargo-test.ts';
import { ecosystem } from './ecosystem.ts';
import { fixers } from './fixers.ts';
import { frames } from './frames.ts';
import { proof } from './proof.ts';
import { grammars } from './syntax.ts';
import { image, toolchains } from './toolchains.ts';

export const rust: Language = {
  name: 'rust',
  title: 'Rust',
  toolchains,
  image,
  ecosystem,
  runners: [cargoTest],
  shimmed: ['cargo'],
  debugger: gdb,
  probes: {
    coverage: { lacking: "It needs LLVM's tools, which conda-forge's Rust does not have." },
    values: 'preload',
    prepare: buildPreload,
  },
  grammars,
  frames,
  fixers,
  files: {
    runner: /(^|\/)(\.cargo\/|nextest\.toml$)/,
    lint: /(^|\/)(\.?(rustfmt|clippy)\.toml)$/,
    manifest: /(^|\/)(Cargo\.toml)$/,
  },
  proof,
};
