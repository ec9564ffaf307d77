import { fromConda, withOnly } from '../parts/conda.ts';
import type { Toolchain } from '../parts/toolchain.ts';

const CMAKE_PROGRAMS = ['cmake', 'ctest', 'cpack'];

/** The compilers, make and gdb are the base system's. */
const cmake: Toolchain = {
  name: 'cmake',
  title: 'CMake',
  preinstalled: { version: '3.31', programs: CMAKE_PROGRAMS },
  async provide(supplier, wanted) {
    const provided = await fromConda(supplier, { name: 'cmake', title: 'CMake' }, wanted);
    // CMake would otherwise find its own dependencies, such as zlib and OpenSSL, ahead of the system's.
    await supplier.run(`rm -rf ${provided.home}/include ${provided.home}/lib/{cmake,pkgconfig}`);
    return withOnly(supplier, provided, CMAKE_PROGRAMS);
  },
};

const ninja: Toolchain = {
  name: 'ninja',
  title: 'Ninja',
  preinstalled: { version: 'latest', programs: ['ninja'] },
  provide: (supplier, wanted) => fromConda(supplier, { name: 'ninja', title: 'Ninja' }, wanted),
};

export const toolchains: Toolchain[] = [cmake, ninja];
