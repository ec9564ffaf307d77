import type { Language } from '../parts/language.ts';
import { inspector } from './debugger/node.ts';
import { ecosystem } from './ecosystem.ts';
import { fixers } from './fixers.ts';
import { frames } from './frames.ts';
import { proof } from './proof.ts';
import { ava } from './runners/ava.ts';
import { bunTest } from './runners/bun-test.ts';
import { denoTest } from './runners/deno-test.ts';
import { jest } from './runners/jest.ts';
import { mocha } from './runners/mocha.ts';
import { nodeTest } from './runners/node-test.ts';
import { tape } from './runners/tape.ts';
import { vitest } from './runners/vitest.ts';
import { grammars } from './syntax.ts';
import { image, toolchains } from './toolchains.ts';

export const javascript: Language = {
  name: 'javascript',
  title: 'JavaScript and TypeScript',
  toolchains,
  image,
  ecosystem,
  runners: [nodeTest, jest, vitest, mocha, tape, ava, bunTest, denoTest],
  shimmed: ['node', 'bun', 'deno'],
  debugger: inspector,
  probes: { coverage: 'preload', values: 'preload' },
  grammars,
  frames,
  fixers,
  files: {
    test: /[-_.](spec|cy|e2e)\.[cm]?[jt]sx?$/,
    runner:
      /(^|\/)(node_modules\/|((jest|vitest|vite|mocha|ava|karma|playwright|babel|nyc)[.-](config|conf|setup|workspace)\.[^/]+|setupTests\.\w+|\.(mocha|tap|nyc|c8|babel|npm|yarn)rc(\.[^/]+)?|mocha\.opts|node\.config\.json|bunfig\.toml)$)/,
    lint: /(^|\/)(\.?(eslint|prettier|stylelint|markdownlint|jshint|oxlint|xo)(rc|ignore|[.-]config)(\.[^/]+)?|biome\.jsonc?)$/,
    build: /(^|\/)([jt]sconfig[^/]*\.json|deno\.jsonc?)$/,
    manifest: /(^|\/)(package\.json)$/,
    lockfile: /(^|\/)(npm-shrinkwrap\.json)$/,
  },
  proof,
};
