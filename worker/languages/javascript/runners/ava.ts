import { filesOf, keptOptions, selectorsOf } from '../../parts/command-line.ts';
import type { Runner } from '../../parts/runner.ts';

const RULES = { flags: /^(-[stv]|--(serial|tap|verbose|fail-fast|color))$/, dropped: /^(-[mw]|--(match|watch))$/ };

export const ava: Runner = {
  name: 'ava',
  focus({ program, args }, targets) {
    // A leading `!` would negate the pattern.
    const filter = selectorsOf(targets).map((title) => `--match=${title.replace(/^!/, '*')}`);
    return [[...program, ...filesOf(targets), ...keptOptions(args, RULES), ...filter]];
  },
};
