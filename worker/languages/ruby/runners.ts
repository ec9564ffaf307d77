import { filesOf, keptOptions, nameFilter, selectorsOf } from '../parts/command-line.ts';
import type { Runner } from '../parts/runner.ts';

const RSPEC_RULES = {
  flags: /^(-[bw]|--(backtrace|warnings|color|force-color|tty))$/,
  dropped: /^(-[eEPnp]|--(example(-matches)?|pattern|fail-fast|only-failures|next-failure|profile))$/,
};

export const minitest: Runner = {
  name: 'minitest',
  // Every file stays on the command line, which may be a script that loads them. The last filter counts.
  focus({ program, args }, targets) {
    const [, pattern] = nameFilter('--name', selectorsOf(targets));
    const end = args.includes('-e') && !args.includes('--') ? ['--'] : [];
    return [[...program, ...args, ...(pattern ? [...end, `--name=/${pattern}/`] : [])]];
  },
};

export const rspec: Runner = {
  name: 'rspec',
  focus({ program, args }, targets) {
    const examples = selectorsOf(targets).flatMap((name) => ['--example', name]);
    return [[...program, ...keptOptions(args, RSPEC_RULES), ...examples, ...filesOf(targets)]];
  },
};
