import { distinct, keptOptions, nameFilter, selectorsOf } from '../parts/command-line.ts';
import type { Runner } from '../parts/runner.ts';

const RULES = {
  flags: /^--?(v|x|a|race|msan|asan|short|failfast|trimpath|fullpath|benchmem)$/,
  dropped: /^--?(run|count|json|cover.*|bench|args)$/,
};

export const goTest: Runner = {
  name: 'go test',
  focus({ program, args }, targets) {
    const packages = distinct(targets.map((target) => target.unit));
    const filter = nameFilter('-run', selectorsOf(targets));
    return [[...program, ...packages, '-count=1', ...filter, ...keptOptions(args, RULES)]];
  },
};
