import type { CommandResult } from '../../../sandbox/sandbox.ts';
import type { Step } from '../../../src/domain/plan.ts';
import { type Ecosystem, programPattern, type Recipe, type Setup } from '../parts/ecosystem.ts';
import type { Project } from '../parts/project.ts';
import { parseInstalled, pickVersion } from '../parts/versions.ts';

const MARKERS = /(^|\/)(pom\.xml|(build|settings)\.gradle(\.kts)?)$/;
/** The default first. Java 8 calls itself 1.8. */
const LIST_JDKS = `for home in "$(dirname "$(dirname "$(readlink -f "$(command -v javac)")")")" /usr/lib/jvm/*; do
  if [ -x "$home/bin/javac" ]; then printf '%s\\t%s\\n' "$home" "$(sed -n 's/^JAVA_VERSION="\\(1\\.\\)\\?//p' "$home/release")"; fi
done`;
const WRAPPERS = { './mvnw': 'mvn', './gradlew': 'gradle' };

async function mavenRecipe(project: Project): Promise<Recipe> {
  const release = /<(?:maven\.compiler\.(?:release|source)|java\.version|release)>(?:1\.)?(\d+)</.exec(
    await project.read('pom.xml'),
  )?.[1];
  const maven = `${project.has('mvnw') ? './mvnw' : 'mvn'} --batch-mode --no-transfer-progress`;
  return {
    toolchains: release ? { java: `>=${release}` } : {},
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

/** A wrapper downloads its build tool from a host that may be refused. The machine's own is the next best. */
async function replaceWrappers(setup: Setup): Promise<void> {
  for (const [wrapper, program] of Object.entries(WRAPPERS)) {
    const step = setup.plan.steps.find(({ run }) => run.includes(wrapper));
    if (!step || !(await setup.ask(`command -v ${program}`))) continue;
    if ((await setup.run(`${wrapper} --version`, step)).exitCode === 0) continue;
    setup.rewrite(wrapper, program);
    setup.differ(`The machine's ${program} was used, since ${wrapper} could not fetch its own.`);
  }
}

async function provide(setup: Setup): Promise<void> {
  const wanted = setup.plan.toolchains.java?.replace(/^1\./, '');
  const chosen = wanted && pickVersion(setup, 'Java', parseInstalled(await setup.ask(LIST_JDKS)), wanted);
  if (chosen) {
    setup.setEnv('JAVA_HOME', chosen.location);
    setup.addPath(`${chosen.location}/bin`);
  }
  await replaceWrappers(setup);
}

/** Both tools fetch dependencies by compiling. Code that does not compile is the check's to report. */
async function recover(setup: Setup, step: Step, failure: CommandResult): Promise<boolean> {
  return setup.derivedIn.includes(step.cwd) && /Compilation (failure|failed|error)/i.test(failure.output);
}

export const ecosystem: Ecosystem = {
  name: 'java',
  manifests:
    /(^|\/)(pom\.xml|[\w-]+\.gradle(\.kts)?|gradle(-wrapper)?\.properties|libs\.versions\.toml|gradle\.lockfile)$/,
  markers: MARKERS,
  programs: programPattern('mvnw?', 'gradlew?', 'javac?'),
  provided: programPattern('mvnw', 'gradlew'),
  fingerprint: 'javac',
  detect,
  provide,
  recover,
};
