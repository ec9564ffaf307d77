import { filesOf, keptOptions } from '../../parts/command-line.ts';
import type { Runner } from '../../parts/runner.ts';

const RULES = { flags: /^--strict$/, dropped: /^(-i|--ignore.*)$/ };

export const tape: Runner = {
  name: 'tape',
  // tape has no filter, so a file is the least that it can run.
  focus({ program, args }, targets) {
    const files = filesOf(targets);
    const hasCommandLine = /\/tape$/.test(program.at(-1) ?? '');
    if (!hasCommandLine || files.length === 0) return [[...program, ...args]];
    return [[...program, ...keptOptions(args, RULES), ...files]];
  },
};
