import { toolchains, image } from './toolchains.ts';
import type { Language } from '../parts/language.ts';
import { delve } from './delve.ts';
import { ecosystem } from './ecosystem.ts';
import { goTest } from './go-test.ts';
import { proof } from './proof.ts';
import { grammars } from './syntax.ts';

export const go: Language = {
  name: 'go',
  title: 'Go',
  toolchains, image, ecosystem,
  runners: [goTest],
  shimmed: ['go'],
  debugger: delve,
  grammars,
  files: {
    lint: /(^|\/)(\.golangci\.\w+|staticcheck\.conf)$/,
    build: /(^|\/)(go\.work)$/,
    lockfile: /(^|\/)(go\.sum)$/,
  },
  proof,
};
