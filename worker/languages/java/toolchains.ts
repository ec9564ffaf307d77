import { HOME } from '../../../sandbox/sandbox.ts';
import { type CondaPackage, fromConda } from '../parts/conda.ts';
import { defaultHome, type ImageSettings, providedAt, type Toolchain } from '../parts/toolchain.ts';

export const USUAL_JAVA = 17;
const JDK: CondaPackage = { name: 'openjdk', title: 'Java' };
const MAVEN: CondaPackage = { name: 'maven', title: 'Maven', standsAlone: true };
const GRADLE: CondaPackage = { name: 'gradle', title: 'Gradle', standsAlone: true };

const java: Toolchain = {
  name: 'java',
  title: 'Java',
  preinstalled: { version: `${USUAL_JAVA}`, programs: ['java', 'javac', 'jar', 'javadoc', 'keytool'] },
  async provide(supplier, wanted) {
    // Java 8 calls itself 1.8, and a version file may name a vendor and a build.
    const range = wanted.replace(/^[a-z]+\d*-(?=\d)|-ea\b.*|\+.*/g, '').replace(/^1\.(?=\d)/, '');
    const { home: prefix, version, substitution } = await fromConda(supplier, JDK, range);
    // The prefix's own bin/ also holds the programs of the JDK's many dependencies.
    const home = await supplier.run(`dirname "$(dirname "$(readlink -f ${prefix}/bin/javac)")"`);
    const versioned = `JAVA_HOME_${version.split('.')[0]}_${process.arch.toUpperCase()}`;
    return { ...providedAt(home, version, substitution), env: { JAVA_HOME: home, [versioned]: home } };
  },
};

const maven: Toolchain = {
  name: 'maven',
  title: 'Maven',
  preinstalled: { version: '3.9', programs: ['mvn'] },
  provide: (supplier, wanted) => fromConda(supplier, MAVEN, wanted),
};

const gradle: Toolchain = {
  name: 'gradle',
  title: 'Gradle',
  preinstalled: { version: 'latest', programs: ['gradle'] },
  provide: (supplier, wanted) => fromConda(supplier, GRADLE, wanted),
};

export const toolchains: Toolchain[] = [java, maven, gradle];

export function image(): ImageSettings {
  return {
    env: { JAVA_HOME: defaultHome('java') },
    // A daemon that outlives its step has lost its network.
    defaultFiles: { [`${HOME}/.gradle/gradle.properties`]: 'org.gradle.daemon=false\n' },
  };
}
