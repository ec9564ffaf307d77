import path from 'node:path/posix';
import type { Runner } from '../../parts/runner.ts';

/** Python's reporters name the interpreter by its full path. */
export const ownInterpreter: Pick<Runner, 'interpreterFolder' | 'ranOnCopy'> = {
  interpreterFolder: ({ program }) => path.dirname(program[0] ?? ''),
  ranOnCopy: ({ program }) => /\/\.[tn]ox\//.test(program[0] ?? ''),
};
