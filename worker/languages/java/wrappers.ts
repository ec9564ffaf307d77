import { createHash } from 'node:crypto';
import path from 'node:path/posix';
import { HOME } from '../../../sandbox/sandbox.ts';
import { shellQuote } from '../../../src/domain/text.ts';
import { calls, type Setup } from '../parts/ecosystem.ts';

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
    properties: /(^|\/)gradle\/wrapper\/gradle-wrapper\.properties$/,
    homes: (url, archive) => [`${HOME}/.gradle/wrapper/dists/${archive}/${md5InBase36(url)}/${unpacked(archive)}`],
  },
  {
    script: 'mvnw',
    toolchain: 'maven',
    program: 'mvn',
    properties: /(^|\/)\.mvn\/wrapper\/maven-wrapper\.properties$/,
    homes: (url, archive) => [`${HOME}/.m2/wrapper/dists/${unpacked(archive)}/${javaHash(url)}`],
  },
];

async function fillCache(setup: Setup, wrapper: Wrapper, url: string, version: string): Promise<void> {
  const archive = path.basename(url, '.zip');
  const { home } = await setup.provide(wrapper.toolchain, version);
  for (const folder of wrapper.homes(url, archive)) {
    const [target, marker] = [folder, `${folder}/../${archive}.zip.ok`].map((file) => shellQuote(path.normalize(file)));
    await setup.require(`
      real=$(dirname "$(dirname "$(readlink -f ${home}/bin/${wrapper.program})")")
      mkdir -p ${target} && cp -rsf "$real"/. ${target} && touch ${marker}`);
  }
}

/** Where a wrapper cannot reach its download, puts that version from conda-forge where it would have gone. */
export async function provideWrappers(setup: Setup): Promise<void> {
  const { project, plan } = setup;
  for (const wrapper of WRAPPERS.filter(({ script }) => calls(plan, script))) {
    const files = project.files.filter((file) => wrapper.properties.test(file));
    // The others belong to samples.
    for (const file of files.sort((a, b) => a.length - b.length).slice(0, 1)) {
      const url = /^distributionUrl\s*=\s*(\S+)/m.exec(await project.read(file))?.[1]?.replaceAll('\\', '');
      const version = /\d+(\.\d+)+/.exec(path.basename(url ?? ''))?.[0];
      if (!url || !version) continue;
      // Under the wrapper's name, so that the proxy knows whose registry is being asked for.
      const { exitCode } = await setup.run(
        `cd "$(mktemp -d)" && ln -s "$(command -v curl)" ${wrapper.script} && ./${wrapper.script} -sfIL --max-time 120 ${shellQuote(url)}`,
      );
      if (exitCode !== 0) await fillCache(setup, wrapper, url, version);
    }
  }
}
