import type { Step } from '../../../../src/domain/plan.ts';
import { clip } from '../../../../src/domain/text.ts';
import { CannotDebug, type Debugger } from '../../parts/debugger.ts';
import { guestFile } from '../../parts/guest.ts';
import { GdbDebuggee } from './debuggee.ts';

/** ctest builds nothing, and the plan may build only as a part of its check. */
const REBUILD: Step = {
  phase: 'build',
  run: 'for cache in CMakeCache.txt */CMakeCache.txt */*/CMakeCache.txt; do [ ! -f "$cache" ] || cmake --build "$(dirname "$cache")"; done',
  cwd: '.',
  env: {},
};

export const gdb: Debugger = {
  name: 'c',
  sourceFiles: /\.(c|cc|cpp|cxx|h|hh|hpp|hxx|rs)$/,
  commands: /(^|[\s/])(cargo|ctest|cmake|meson|gcc|g\+\+|cc|clang(\+\+)?|rustc)(\s|$)/,
  hooksBuilds: true,

  async prepare({ workspace: { sandbox, env }, timeoutMs }) {
    const { exitCode, output } = await sandbox.run({ argv: ['sh', guestFile('c', 'gdb/prepare.sh')], env, timeoutMs });
    if (exitCode === 0) return [REBUILD];
    throw new CannotDebug(
      `gdb could not be prepared: a step may have removed it or the C compiler.\n${clip(output, 600)}`,
    );
  },

  attach: async (connection) => new GdbDebuggee(connection),
};
