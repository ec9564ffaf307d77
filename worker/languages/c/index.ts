import type { Language } from '../parts/language.ts';
import { ctest } from './ctest.ts';
import { ecosystem } from './ecosystem.ts';
import { fixers } from './fixers.ts';
import { frames } from './frames.ts';
import { gdb } from './gdb/gdb.ts';
import { probes } from './probes.ts';
import { proof } from './proof.ts';
import { grammars } from './syntax.ts';
import { toolchains } from './toolchains.ts';

export const c: Language = {
  name: 'c',
  title: 'C and C++',
  toolchains,
  ecosystem,
  runners: [ctest],
  shimmed: ['ctest'],
  debugger: gdb,
  probes,
  grammars,
  frames,
  fixers,
  files: {
    runner: /(^|\/)(CTest\w+\.cmake)$/,
    lint: /(^|\/)(\.clang-(format|tidy)(-ignore)?)$/,
    build: /\.cmake$|(^|\/)(CMakeLists\.txt|CMakePresets\.json|meson\.build|configure\.ac)$/,
  },
  proof,
};
