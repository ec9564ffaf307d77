import type { Language } from '../parts/language.ts';
import { ecosystem } from './ecosystem.ts';
import { proof } from './proof.ts';
import { minitest, rspec } from './runners.ts';
import { grammars } from './syntax.ts';
import { toolchains } from './toolchains.ts';

export const ruby: Language = {
  name: 'ruby',
  title: 'Ruby',
  toolchains,
  ecosystem,
  runners: [minitest, rspec],
  shimmed: ['ruby', 'bundle', 'rake', 'rspec'],
  debugger: { lacking: "The debug gem has to be in the project's own bundle." },
  probes: { coverage: 'preload', values: { lacking: 'No probe reads Ruby frames yet.' } },
  grammars,
  frames: {
    forms: [
      /(?<path>[^\s:'"[]+\.(?:rb|rake)):(?<line>\d+)(?::in [`'](?:block (?:\(.*\) )?in )?(?:[\w:]+[#.])?(?<name>[^']+)'|\])/,
    ],
    foreignPaths: /(^|\/)(gems|lib\/ruby|vendor\/bundle)\//,
    noise: /^[ \t]*(from |# )?\/\S*(\/gems\/|\/lib\/ruby\/|scratch\/).*\n?/gm,
  },
  fixers: {
    checks: [
      [/(^|[ /])rubocop( |$)/, (line) => `${line.replace(/ (-P|--parallel)\b/, '')} -a`],
      [/(^|[ /])standardrb( |$)/, (line) => `${line} --fix`],
    ],
    lockfiles: { 'Gemfile.lock': 'BUNDLE_FROZEN=false bundle lock' },
  },
  files: {
    test: /_spec\.rb$/,
    runner: /(^|\/)(\.rspec|\.simplecov|(spec|test|rails)_helper\.rb)$/,
    lint: /(^|\/)\.(rubocop|standard)(_todo)?\.yml$/,
    build: /(^|\/)Rakefile$/,
    // Rake and RSpec put these folders first on the load path.
    shadowsTool: /^(lib|test|spec)\/(minitest|rspec)(\.rb|\/(autorun|test|assertions|core|expectations)\.rb)$/,
  },
  proof,
};
