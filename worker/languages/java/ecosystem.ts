import { CHECKOUT, type CommandResult } from '../../../sandbox/sandbox.ts';
import type { Step } from '../../../src/domain/plan.ts';
import { shellQuote } from '../../../src/domain/text.ts';
import { checkLines, type Ecosystem, programPattern, type Recipe, type Setup } from '../parts/ecosystem.ts';
import type { Project } from '../parts/project.ts';
import { USUAL_JAVA } from './toolchains.ts';
import { provideWrappers } from './wrappers.ts';

const MARKERS = /(^|\/)(pom\.xml|(build|settings)\.gradle(\.kts)?)$/;

async function mavenRecipe(project: Project): Promise<Recipe> {
  const release = /<(?:maven\.compiler\.(?:release|source)|java\.version|release)>(?:1\.)?(\d+)</.exec(
    await project.read('pom.xml'),
  )?.[1];
  const maven = `${project.has('mvnw') ? './mvnw' : 'mvn'} --batch-mode --no-transfer-progress`;
  return {
    toolchains: Number(release) > USUAL_JAVA ? { java: `${release}` } : {},
    install: [`${maven} test-compile`],
    build: [],
    test: `${maven} test`,
  };
}

async function detect(project: Project): Promise<Recipe | null> {
  if (!project.files.some((file) => !file.includes('/') && MARKERS.test(file))) return null;
  // A module is built from its parent's folder.
  if (
    project.folder !== '.' &&
    ['../pom.xml', '../settings.gradle', '../settings.gradle.kts'].some((file) => project.has(file))
  )
    return null;
  if (project.has('pom.xml')) return mavenRecipe(project);
  const gradle = `${project.has('gradlew') ? './gradlew' : 'gradle'} --no-daemon`;
  return { toolchains: {}, install: [`${gradle} testClasses`], build: [], test: `${gradle} test` };
}

/** Both tools fetch dependencies by compiling. Code that does not compile is the check's to report. */
async function recover(setup: Setup, step: Step, failure: CommandResult): Promise<boolean> {
  return setup.derivedIn.includes(step.cwd) && /Compilation (failure|failed|error)/i.test(failure.output);
}

const MAVEN_LINE = /^(\.\/mvnw|mvn) /;
/** Gets as far as it can without running a test, and fetches side by side what Maven would fetch in turn. */
const FETCH_ONLY = [
  '--fail-never -DskipTests -Dinvoker.skip -Dmaven.compiler.failOnError=false -Dmaven.install.skip -Dmaven.deploy.skip',
  '-Daether.dependencyCollector.impl=bf -Daether.dependencyCollector.bf.threads=16 -Daether.connector.basic.threads=16',
].join(' ');

/** Maven downloads while it tests. This runs in a copy, as classes left by a forgiven error would hide that error. */
async function warm(setup: Setup): Promise<void> {
  for (const { line, step } of checkLines(setup.plan, MAVEN_LINE)) {
    const inCopy = `copy=$(mktemp -d); trap 'rm -rf "$copy"' EXIT; cp -a ${CHECKOUT}/. "$copy"; cd "$copy"`;
    await setup.run(`${inCopy}; cd ${shellQuote(step.cwd)}; ${line} ${FETCH_ONLY}`, { env: step.env });
  }
}

export const ecosystem: Ecosystem = {
  name: 'java',
  manifests:
    /(^|\/)(pom\.xml|[\w-]+\.gradle(\.kts)?|gradle(-wrapper)?\.properties|libs\.versions\.toml|gradle\.lockfile)$/,
  markers: MARKERS,
  programs: programPattern('mvnw?', 'gradlew?', 'javac?'),
  provided: programPattern('mvnw', 'gradlew'),
  detect,
  provideDownloads: provideWrappers,
  recover,
  warm,
};
