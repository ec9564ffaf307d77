import { filesOf, keptOptions, nameFilter, selectorsOf } from '../../parts/command-line.ts';
import type { Runner } from '../../parts/runner.ts';

const RULES = {
  // Node's own options arrive apart from the files, so every bare word is a value.
  flags: /^$/,
  dropped: /^--(test|watch|test-(name-pattern|shard|reporter.*|coverage.*)|experimental-test-coverage)$/,
};

export const nodeTest: Runner = {
  name: 'node:test',
  focus({ program, args }, targets) {
    const filter = nameFilter('--test-name-pattern', selectorsOf(targets));
    return [[...program, ...keptOptions(args, RULES), '--test', ...filter, ...filesOf(targets)]];
  },
};
