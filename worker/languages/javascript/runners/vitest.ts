import { filesOf, keptOptions, nameFilter, selectorsOf } from '../../parts/command-line.ts';
import type { Runner } from '../../parts/runner.ts';

const RULES = {
  flags: /^--(globals|dom|silent|passWithNoTests|allowOnly|isolate|typecheck|logHeapUsage|color)$/,
  dropped: /^(-[tw]|--(run|watch|ui|coverage.*|testNamePattern|changed|shard|reporter|outputFile.*))$/,
};

export const vitest: Runner = {
  name: 'vitest',
  focus({ program, args }, targets) {
    // Early versions put a space before the full name, and late ones `>` between its titles.
    const filter = nameFilter('-t', selectorsOf(targets), '^ ?').map((word) => word.replace(/ (?!\?)/g, ' (?:> )?'));
    return [
      [...program, 'run', ...filesOf(targets), ...keptOptions(args, RULES), '--coverage.enabled=false', ...filter],
    ];
  },
};
