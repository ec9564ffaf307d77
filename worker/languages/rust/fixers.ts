import type { Fixers } from '../parts/fixers.ts';

export const fixers: Fixers = {
  checks: [
    [/\b(cargo( \+\S+)? fmt|rustfmt)\b/, (line) => line.replace(/ --check\b/g, '')],
    [
      /\bcargo( \+\S+)? clippy\b/,
      (line) =>
        line.replace('clippy', 'clippy --fix --allow-dirty --allow-no-vcs').replace(/ (-D|--deny) ?warnings/, ''),
    ],
  ],
  lockfiles: { 'Cargo.lock': 'cargo update --workspace' },
};
