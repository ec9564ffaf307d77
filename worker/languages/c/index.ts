import { toolchains } from './toolchains.ts';
import type { Language } from '../parts/language.ts';
import { ctest } from './ctest.ts';
import { ecosystem } from './ecosystem.ts';
import { gdb } from './gdb/gdb.ts';
import { proof } from './proof.ts';
import { grammars } from './syntax.ts';

export const c: Language = {
  name: 'c',
  title: 'C and C++',
  toolchains, ecosystem,
  runners: [ctest],
  shimmed: ['ctest'],
  debugger: gdb,
  grammars,
  files: {
    runner: /(^|\/)(CTest\w+\.cmake)$/,
    lint: /(^|\/)(\.clang-(format|tidy)(-ignore)?)$/,
    build: /\.cmake$|(^|\/)(CMakeLists\.txt|CMakePresets\.json|meson\.build|configure\.ac)$/,
  },
  proof,
};
