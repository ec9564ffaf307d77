import type { Fixers } from '../parts/fixers.ts';

export const fixers: Fixers = {
  checks: [
    [
      /\bspotless(:check|Check)\b/,
      (line) => line.replace('spotless:check', 'spotless:apply').replace('spotlessCheck', 'spotlessApply'),
    ],
  ],
  lockfiles: {},
};
