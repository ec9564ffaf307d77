import type { Fixers } from '../parts/fixers.ts';

export const fixers: Fixers = {
  checks: [
    [
      /\bprettier\b.* (--check|-c|--list-different|-l|--write)\b/,
      (line) => line.replace(/ (--check|-c|--list-different|-l)\b/, ' --write'),
    ],
    [/\bbiome (ci|check|lint|format)\b/, (line) => `${line.replace('biome ci', 'biome check')} --write`],
    [/(^|[ /])(eslint|stylelint|standard|xo|oxlint|deno lint)( |$)/, (line) => `${line} --fix`],
    [/\bdeno fmt\b/, (line) => line.replace(' --check', '')],
  ],
  lockfiles: {
    'package-lock.json': 'npm install --package-lock-only --ignore-scripts --no-audit',
    'pnpm-lock.yaml': 'pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts',
    'yarn.lock': 'YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install',
    'bun.lock': 'bun install --lockfile-only --ignore-scripts',
  },
};
