import path from 'node:path/posix';
import { distinct, filesOf, nameFilter, selectorsOf } from '../../parts/command-line.ts';
import type { Runner } from '../../parts/runner.ts';

/** Deno's other options take their value after `=`, or none. */
const TAKES_NEXT_WORD = /^(-c|--(config|import-map|filter|reporter|junit-path|lock|location|seed|preload|cert))$/;
const DROPPED = /^--(filter|coverage|fail-fast|junit-path|reporter)/;

function keptOptions(args: readonly string[]): string[] {
  return args.flatMap((word, index) => {
    if (!word.startsWith('-') || word === '--' || DROPPED.test(word)) return [];
    return TAKES_NEXT_WORD.test(word) ? args.slice(index, index + 2) : [word];
  });
}

export const denoTest: Runner = {
  name: 'deno test',
  focus({ program, args }, targets) {
    const [option, pattern] = nameFilter('--filter', selectorsOf(targets));
    return [[...program, ...keptOptions(args), ...distinct([option, pattern && `/${pattern}/`]), ...filesOf(targets)]];
  },
  entriesOf: (cases, { cwd }) =>
    cases.map(({ name, className, suite, ...outcome }) => {
      // A step can run only with its whole test.
      const titles = name.split(' > ');
      // A test that a library registered is listed under the library's address.
      const file = [className, suite].find((place) => place && !/^\w+:/.test(place));
      return { ...outcome, titles, selector: titles[0], file: file && path.resolve(cwd, file) };
    }),
};
