import { selectorsOf } from '../../parts/command-line.ts';
import type { Runner } from '../../parts/runner.ts';
import { ownInterpreter } from './interpreter.ts';

export const unittest: Runner = {
  name: 'unittest',
  ...ownInterpreter,
  // `-k` leaves discovery as it was, and Django's runner takes it too. With a `*` the pattern must match to the end.
  focus({ program, args }, targets) {
    const unfiltered = args.filter((word, index) => word !== '-k' && args[index - 1] !== '-k');
    const filter = selectorsOf(targets).flatMap((name) => ['-k', `*${name}`]);
    return [[...program, ...(filter.length > 0 ? unfiltered : args), ...filter]];
  },
};
