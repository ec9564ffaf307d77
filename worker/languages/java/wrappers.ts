import { createHash } from 'node:crypto';
import path from 'node:path/posix';
import { HOME } from '../../../sandbox/sandbox.ts';
import { shellQuote } from '../../../src/domain/text.ts';
import type { Setup } from '../parts/ecosystem.ts';

/** A script in the repository that downloads its build tool, unless its cache has it. */
interface Wrapper {
  script: string;
  toolchain: string;
  program: string;
  properties: RegExp;
  /** The folders that the wrapper's releases take for the tool's home, given the archive's name without `.zip`. */
  homes(url: string, archive: string): string[];
}

function md5InBase36(text: string): string {
  return BigInt(`0x${createHash('md5').update(text).digest('hex')}`).toString(36);
}

/** Java's `String.hashCode`, in hexadecimal. */
function javaHash(text: string): string {
  return ([...text].reduce((hash, letter) => Math.imul(hash, 31) + letter.charCodeAt(0), 0) >>> 0).toString(16);
}

const unpacked = (archive: string): string => archive.replace(/-(bin|all)$/, '');

const WRAPPERS: readonly Wrapper[] = [
  {
    script: 'gradlew',
    toolchain: 'gradle',
    program: 'gradle',
    properties: /(^|(?<=\/))gradle\/wrapper\/gradle-wrapper\.properties$/,
    homes: (url, archive) => [`${HOME}/.gradle/wrapper/dists/${archive}/${md5InBase36(url)}/${unpacked(archive)}`],
  },
  {
    script: 'mvnw',
    toolchain: 'maven',
    program: 'mvn',
    properties: /(^|(?<=\/))\.mvn\/wrapper\/maven-wrapper\.properties$/,
    homes: (url, archive) => [`${HOME}/.m2/wrapper/dists/${unpacked(archive)}/${javaHash(url)}`],
  },
];

async function fillCache(setup: Setup, wrapper: Wrapper, url: string): Promise<void> {
  const archive = path.basename(url, '.zip');
  const { home } = await setup.provide(wrapper.toolchain, /\d+(\.\d+)+/.exec(archive)?.[0] ?? 'latest');
  for (const folder of wrapper.homes(url, archive)) {
    const [target, marker] = [folder, `${folder}/../${archive}.zip.ok`].map((file) => shellQuote(path.normalize(file)));
    await setup.require(`
      real=$(dirname "$(dirname "$(readlink -f ${home}/bin/${wrapper.program})")")
      mkdir -p ${target} && cp -rsf "$real"/. ${target} && touch ${marker}`);
  }
}

/** Where a wrapper cannot reach its download, puts the same version from conda-forge where it would have gone. */
export async function provideWrappers(setup: Setup): Promise<void> {
  const { project, plan } = setup;
  for (const wrapper of WRAPPERS) {
    const folders = new Set(['.', ...plan.steps.map(({ cwd }) => cwd)]);
    for (const file of project.files.filter((name) => wrapper.properties.test(name))) {
      const cwd = path.join(file.replace(wrapper.properties, ''), '.').replace(/\/$/, '');
      const url = /^distributionUrl\s*=\s*(\S+)/m.exec(await project.read(file))?.[1]?.replaceAll('\\', '');
      if (!url || !folders.has(cwd) || !project.has(`${cwd}/${wrapper.script}`)) continue;
      const { exitCode } = await setup.run(`bash ./${wrapper.script} --version`, { cwd });
      if (exitCode !== 0) await fillCache(setup, wrapper, url);
    }
  }
}
