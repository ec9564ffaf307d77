import { filesOf, keptOptions, nameFilter, selectorsOf } from '../../parts/command-line.ts';
import type { Runner } from '../../parts/runner.ts';

const RULES = {
  flags: /^--(ci|verbose|silent|colors?|forceExit|detectOpenHandles|passWithNoTests|logHeapUsage|cache|expand)$/,
  dropped:
    /^(-[tiwo]|--(coverage.*|collectCoverage.*|testNamePattern|testPathPatterns?|runTestsByPath|findRelatedTests|onlyChanged|changedSince|shard|watch.*|runInBand|maxWorkers|reporters|json|outputFile))$/,
};

export const jest: Runner = {
  name: 'jest',
  focus({ program, args }, targets) {
    const options = [...keptOptions(args, RULES), '--coverage=false', '--runInBand'];
    return [
      [...program, ...options, ...nameFilter('-t', selectorsOf(targets)), '--runTestsByPath', ...filesOf(targets)],
    ];
  },
};
