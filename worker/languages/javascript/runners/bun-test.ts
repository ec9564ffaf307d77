import path from 'node:path/posix';
import { stripVTControlCharacters } from 'node:util';
import { filesOf, keptOptions, nameFilter, selectorsOf } from '../../parts/command-line.ts';
import type { Runner } from '../../parts/runner.ts';

const RULES = {
  flags: /^(-u|--(update-snapshots|todo|only|coverage|bail|concurrent|randomize|smol|bun))$/,
  dropped: /^(-t|--(test-name-pattern|coverage.*|bail|reporter.*))$/,
};

/** Bun prints each failure's details above its line, and leaves them out of its report. */
function detailsByName(output: string): Map<string, string> {
  const details = new Map<string, string>();
  let above: string[] = [];
  for (const line of stripVTControlCharacters(output).split('\n')) {
    const [, outcome, name = ''] = /^(\((?:pass|fail|skip|todo)\)|[✓✗»]) (.*?)(?: \[[\d.]+m?s\])?$/.exec(line) ?? [];
    if (outcome && !details.has(name)) details.set(name, above.join('\n').trim());
    above = outcome ? [] : [...above.slice(-200), line];
  }
  return details;
}

export const bunTest: Runner = {
  name: 'bun test',
  focus({ program, args }, targets) {
    const files = filesOf(targets).map((file) => `./${file}`);
    // Older releases put a space before the full name.
    return [[...program, ...keptOptions(args, RULES), ...nameFilter('-t', selectorsOf(targets), '^ ?'), ...files]];
  },
  entriesOf(cases, { cwd }, output) {
    const details = detailsByName(output);
    return cases.map(({ name, className, file, status, message, durationMs }) => {
      // The suites are listed from the inside out, and some releases escape the separator twice.
      const titles = [...(className ? className.split(/ (?:>|&gt;) /).reverse() : []), name];
      const printed = status === 'failed' ? details.get(titles.join(' > ')) : undefined;
      return {
        titles,
        file: file && path.resolve(cwd, file),
        selector: titles.join(' '),
        status,
        durationMs,
        message: printed || message,
      };
    });
  },
};
