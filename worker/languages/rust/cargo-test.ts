import { distinct, keptOptions, selectorsOf } from '../parts/command-line.ts';
import type { Runner, Target } from '../parts/runner.ts';

const CARGO_RULES = {
  flags: /^(-[qrv]+|--(offline|locked|frozen|release|workspace|all|all-features|quiet|verbose))$/,
  dropped: /^--(lib|doc|bins?|tests?|examples?|bench(es)?|all-targets|no-fail-fast)$/,
};
const HARNESS_RULES = {
  flags: /^(-q|--(no-?capture|ignored|include-ignored|show-output|quiet))$/,
  dropped: /^--exact$/,
};

/** A unit is the crate's name, a space, and the option that selects the target, such as `roman --test=api`. */
function targetOption({ unit }: Target): string | undefined {
  return unit?.split(' ')[1];
}

export const cargoTest: Runner = {
  name: 'cargo test',
  focus({ program, args }, targets) {
    if (!targets.every(targetOption)) return [[...program, ...args]];
    const split = args.includes('--') ? args.indexOf('--') : args.length;
    const cargo = [...program, ...keptOptions(args.slice(0, split), CARGO_RULES), '--no-fail-fast'];
    const harness = ['--', ...keptOptions(args.slice(split), HARNESS_RULES)];
    // Cargo refuses to mix documentation tests with other targets.
    const docs = targets.filter((target) => targetOption(target) === '--doc');
    const compiled = targets.filter((target) => targetOption(target) !== '--doc');
    const commands: string[][] = [];
    if (compiled.length > 0) {
      const names = selectorsOf(compiled);
      const filter = names.length > 0 ? ['--exact', ...names] : [];
      commands.push([...cargo, ...distinct(compiled.map(targetOption)), ...harness, ...filter]);
    }
    if (docs.length > 0) commands.push([...cargo, '--doc', ...harness, ...selectorsOf(docs)]);
    return commands;
  },
};
