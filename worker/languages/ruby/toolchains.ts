import { fromConda } from '../parts/conda.ts';
import type { Toolchain } from '../parts/toolchain.ts';

const BUILD_TOOLS = 'cc gcc c++ g++ cpp ar gcc-ar nm gcc-nm ranlib gcc-ranlib strip';

const ruby: Toolchain = {
  name: 'ruby',
  title: 'Ruby',
  preinstalled: { version: '3.2', programs: ['ruby', 'gem', 'bundle', 'rake'] },
  async provide(supplier, wanted) {
    const range = wanted.replace(/^ruby-?|-?p\d+$/g, '').replace('~>', '~');
    const provided = await fromConda(supplier, { name: 'ruby', title: 'Ruby' }, range);
    // Native gems are built with the compiler that built Ruby, under its name there.
    const link = `ln -sf /usr/bin/$tool ${provided.home}/bin/$HOSTTYPE-conda-linux-gnu-$tool`;
    await supplier.run(`for tool in ${BUILD_TOOLS}; do ${link}; done`);
    return provided;
  },
};

export const toolchains: Toolchain[] = [ruby];
