import type { Step } from '../../../src/domain/plan.ts';
import { guestFile } from '../parts/guest.ts';
import { type CoveredLine, type PrintedStack, type ProbeSite, type Probes, sectionOf } from '../parts/probes.ts';

const GOROUTINE = /^goroutine \d+ .*?\[([^\],]+).*\]:\n((?:.+\n?)+)/gm;

/** Adds flags to every `go` command that the step starts. */
function withFlags({ step, env }: ProbeSite, flags: string): Step {
  const given = step.env.GOFLAGS ?? env.GOFLAGS ?? '';
  return { ...step, env: { ...step.env, GOFLAGS: `${given} ${flags}`.trim() } };
}

/** A profile names a file by its import path, which ends with its path in the module. */
function linesIn(profile: string, files: readonly string[]): CoveredLine[] {
  const longestFirst = files.filter((file) => file.endsWith('.go')).sort((a, b) => b.length - a.length);
  const resolved = new Map<string, string | undefined>();
  const lines: CoveredLine[] = [];
  for (const [, name = '', start, end] of profile.matchAll(/^(.+):(\d+)\.\d+,(\d{1,6})\.\d+ \d+ [1-9]\d*$/gm)) {
    const endsName = (file: string): boolean => name.endsWith(`/${file}`);
    if (!resolved.has(name)) resolved.set(name, longestFirst.find(endsName));
    const file = resolved.get(name);
    for (let line = Number(start); file && line <= Number(end); line++) lines.push({ file, line });
  }
  return lines;
}

function stacksIn(output: string): PrintedStack[] {
  return [...output.matchAll(GOROUTINE)].map(([, state, body = '']) => ({
    title: `goroutine [${state}]`,
    frames: [...body.matchAll(/^(?!created by )(\S+)\(.*\)\n(\t.*)/gm)].map(([, name = '', place = '']) => ({
      name: name.replace(/.*\//, ''),
      place: place.replace(/ fp=.*/, ''),
    })),
  }));
}

export const probes: Probes = {
  coverage: { measured: (site, file) => withFlags(site, `-coverprofile=${file} -coverpkg=./...`), linesIn },
  values: (site) =>
    withFlags(site, `-exec=${guestFile('c', 'probes/under-gdb.sh')} '-gcflags=./...=-N -l' -ldflags=-w=0 -vet=off`),
  stacksIn,
  raceDetector: {
    flag: '-race',
    build: async (site) => withFlags(site, '-race'),
    // What follows the two accesses says only who started each goroutine.
    reportIn: (output) => sectionOf(output, /WARNING: DATA RACE/, /^(Goroutine \d+ .* created at|={10})/),
  },
};
