import type { Step } from '../../../src/domain/plan.ts';
import { guestFile } from '../parts/guest.ts';
import { type ProbeSite, type Probes, sectionOf } from '../parts/probes.ts';

const SANITIZERS = '-fsanitize=address,undefined';
const MOST_UNDEFINED = 3;

/** Builds the library by which probes reach native programs. */
export async function buildPreload(site: ProbeSite): Promise<void> {
  const run = 'cc -shared -fPIC -o preload.so preload.c -pthread';
  await site.run({ phase: 'build', run: `cd ${guestFile('c', 'probes')} && ${run}`, cwd: '.', env: {} });
}

/** Runs the plan's build with more compiler flags, and gives the failing step with them too, as it may build. */
async function rebuiltWith(site: ProbeSite, flags: readonly string[]): Promise<Step> {
  const script = `sh ${guestFile('c', 'probes/with-flags.sh')} ${flags.join('+')}`;
  const beneath = (step: Step): Step => ({ ...step, shell: `${script} ${step.shell ?? 'bash -e {0}'}` });
  for (const build of site.builds.filter(({ run }) => !/\bcmake\b/.test(run))) await site.run(beneath(build));
  return beneath(site.step);
}

export const probes: Probes = {
  coverage: { lacking: 'It would take a second build for each run.' },
  values: 'preload',
  prepare: buildPreload,
  withDebugInfo: (site, forValues) => rebuiltWith(site, forValues ? ['-g', '-O0'] : ['-g']),
  raceDetector: {
    flag: '-fsanitize=thread',
    build: (site) => rebuiltWith(site, ['-fsanitize=thread', '-g']),
    // What follows the two accesses says only who started each thread.
    reportIn: (output) =>
      sectionOf(output, /WARNING: ThreadSanitizer/, /^(={10}| {2}Thread T\d+ .*created by|SUMMARY)/),
  },
  sanitizer: {
    flag: SANITIZERS,
    async build(site) {
      const step = await rebuiltWith(site, [SANITIZERS, '-g', '-fno-omit-frame-pointer']);
      return { ...step, env: { ...step.env, ASAN_OPTIONS: 'detect_leaks=0', CTEST_OUTPUT_ON_FAILURE: '1' } };
    },
    reportIn(output) {
      const undefinedBehaviour = [...new Set(output.match(/^.*:\d+: runtime error: .*$/gm))].slice(0, MOST_UNDEFINED);
      const end = /^(SUMMARY: Address|Shadow bytes|AddressSanitizer can not)/;
      return [...undefinedBehaviour, sectionOf(output, /ERROR: AddressSanitizer/, end)].join('\n');
    },
  },
};
