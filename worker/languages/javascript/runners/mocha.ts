import { nameFilter, selectorsOf } from '../../parts/command-line.ts';
import type { Runner } from '../../parts/runner.ts';

const FILTER_OPTION = /^(-[gf]|--f?grep)$/;
const FILTER_WORD = /^(-i|--invert|--f?grep=.*)$/s;

export const mocha: Runner = {
  name: 'mocha',
  focus({ program, args }, targets) {
    const filter = nameFilter('--grep', selectorsOf(targets));
    if (filter.length === 0) return [[...program, ...args]];
    // Every file stays on the command line: any of them may set up globals or hooks that the others rely on.
    const unfiltered = args.filter(
      (word, index) =>
        !FILTER_WORD.test(word) && !FILTER_OPTION.test(word) && !FILTER_OPTION.test(args[index - 1] ?? ''),
    );
    return [[...program, ...unfiltered, ...filter]];
  },
};
