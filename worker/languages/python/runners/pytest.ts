import { distinct, filesOf, selectorsOf } from '../../parts/command-line.ts';
import type { Runner } from '../../parts/runner.ts';
import { ownInterpreter } from './interpreter.ts';

export const pytest: Runner = {
  name: 'pytest',
  ...ownInterpreter,
  // Only pytest's own parser can tell paths from values, so the reporter has already taken them out of `args`.
  focus({ program, args }, targets) {
    const byName = selectorsOf(targets).length > 0;
    const tests = byName ? distinct(targets.map(({ file, selector }) => `${file}::${selector}`)) : filesOf(targets);
    return [[...program, ...args, ...tests]];
  },
};
