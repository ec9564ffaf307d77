import type { Language } from '../parts/language.ts';
import { delve } from './delve.ts';
import { ecosystem } from './ecosystem.ts';
import { fixers } from './fixers.ts';
import { frames } from './frames.ts';
import { goTest } from './go-test.ts';
import { probes } from './probes.ts';
import { proof } from './proof.ts';
import { grammars } from './syntax.ts';
import { image, toolchains } from './toolchains.ts';

export const go: Language = {
  name: 'go',
  title: 'Go',
  toolchains,
  image,
  ecosystem,
  runners: [goTest],
  shimmed: ['go'],
  debugger: delve,
  probes,
  grammars,
  frames,
  fixers,
  files: {
    lint: /(^|\/)(\.golangci\.\w+|staticcheck\.conf)$/,
    build: /(^|\/)(go\.work)$/,
    lockfile: /(^|\/)(go\.sum)$/,
  },
  proof,
};
