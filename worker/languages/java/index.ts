import { toolchains, image } from './toolchains.ts';
import type { Language } from '../parts/language.ts';
import { ecosystem } from './ecosystem.ts';
import { gradle, maven } from './junit.ts';
import { proof } from './proof.ts';
import { grammars } from './syntax.ts';

export const java: Language = {
  name: 'java',
  title: 'Java',
  toolchains, image, ecosystem,
  runners: [maven, gradle],
  shimmed: [],
  debugger: { lacking: 'The JDK has no debug adapter that runs without an editor.' },
  grammars,
  files: {
    test: /(^|\/)([^/]+(Tests?|IT)|Test[A-Z]\w*)\.(java|kt)$/,
    runner: /(^|\/)(\.mvn\/|(junit-platform\.properties|mvnw|gradlew)$)/,
    lint: /(^|\/)(checkstyle[^/]*\.xml)$/,
    build: /(^|\/)(pom\.xml|(build|settings)\.gradle(\.kts)?|gradle\.properties)$/,
  },
  proof,
};
