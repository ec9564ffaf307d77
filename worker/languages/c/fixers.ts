import type { Fixers } from '../parts/fixers.ts';

export const fixers: Fixers = {
  checks: [
    [
      /\bclang-format\b.* (--dry-run|-n)\b/,
      (line) => line.replace(/ (--dry-run|-n)\b/, ' -i').replace(/ --?Werror/, ''),
    ],
  ],
  lockfiles: {},
};
