import type { Language } from '../parts/language.ts';
import { sectionOf } from '../parts/probes.ts';
import { ecosystem } from './ecosystem.ts';
import { fixers } from './fixers.ts';
import { frames } from './frames.ts';
import { gradle, maven } from './junit.ts';
import { proof } from './proof.ts';
import { grammars } from './syntax.ts';
import { image, toolchains } from './toolchains.ts';

export const java: Language = {
  name: 'java',
  title: 'Java',
  toolchains,
  image,
  ecosystem,
  runners: [maven, gradle],
  shimmed: [],
  debugger: { lacking: 'The JDK has no debug adapter that runs without an editor.' },
  probes: {
    coverage: { lacking: 'It needs an agent in the JVM.' },
    values: { lacking: 'They need an agent in the JVM.' },
    dumpIn: (output) => sectionOf(output, /^Full thread dump/, /^JNI global/),
  },
  grammars,
  frames,
  fixers,
  files: {
    test: /(^|\/)([^/]+(Tests?|IT)|Test[A-Z]\w*)\.(java|kt)$/,
    runner: /(^|\/)(\.mvn\/|(junit-platform\.properties|mvnw|gradlew)$)/,
    lint: /(^|\/)(checkstyle[^/]*\.xml)$/,
    build: /(^|\/)(pom\.xml|(build|settings)\.gradle(\.kts)?|gradle\.properties)$/,
  },
  proof,
};
