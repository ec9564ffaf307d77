import { randomUUID } from 'node:crypto';
import type { Step } from '../../../src/domain/plan.ts';
import { GUEST_ROOT } from '../../languages/parts/guest.ts';
import { isGo, withGoFlags } from './commands.ts';
import type { Inquiry } from './gatherer.ts';
import { runProbed } from './probe.ts';
import { placeOf } from './snapshots.ts';

const MAX_PROFILE_BYTES = 64 * 2 ** 20;

/** The lines that one run executed, as `file:line`. */
export interface Spectrum {
  lines: Set<string>;
  passed: boolean;
}

export interface RankedLine {
  file: string;
  line: number;
  score: number;
}

/** A profile names a file by its import path, which ends with its path in the module. */
export function linesInGoProfile(profile: string, files: readonly string[]): Set<string> {
  const longestFirst = files.filter((file) => file.endsWith('.go')).sort((a, b) => b.length - a.length);
  const resolved = new Map<string, string | undefined>();
  const lines = new Set<string>();
  for (const [, name = '', start, end] of profile.matchAll(/^(.+):(\d+)\.\d+,(\d{1,6})\.\d+ \d+ [1-9]\d*$/gm)) {
    if (!resolved.has(name))
      resolved.set(
        name,
        longestFirst.find((file) => name.endsWith(`/${file}`)),
      );
    const file = resolved.get(name);
    for (let line = Number(start); file && line <= Number(end); line++) lines.add(placeOf({ file, line }));
  }
  return lines;
}

export async function spectrumOf(inquiry: Inquiry, step: Step): Promise<Spectrum> {
  const { workspace, project, remainingMs } = inquiry;
  if (isGo(inquiry)) {
    const file = `${GUEST_ROOT}/${randomUUID()}.cover`;
    const covered = withGoFlags(inquiry, step, `-coverprofile=${file} -coverpkg=./...`);
    const { exitCode } = await workspace.runStep(covered, { timeoutMs: remainingMs() });
    const profile = String((await workspace.sandbox.readFile(file, MAX_PROFILE_BYTES)) ?? '');
    return { lines: linesInGoProfile(profile, project.files), passed: exitCode === 0 };
  }
  const { result, records } = await runProbed(inquiry, step, { mode: 'coverage' });
  const covered = records.filter((record) => record.type === 'coverage');
  const lines = new Set(covered.flatMap(({ file, lines }) => lines.map((line) => placeOf({ file, line }))));
  return { lines, passed: result.exitCode === 0 };
}

/** Ochiai: a line is suspect as far as the failing runs, and only they, execute it. The most suspect come first. */
export function rankLines(spectra: readonly Spectrum[]): RankedLine[] {
  const failing = spectra.filter(({ passed }) => !passed);
  const executed = new Set(failing.flatMap(({ lines }) => [...lines]));
  const ranked = [...executed].map((place) => {
    const count = (group: readonly Spectrum[]): number => group.filter(({ lines }) => lines.has(place)).length;
    const colon = place.lastIndexOf(':');
    const score = count(failing) / Math.sqrt(failing.length * count(spectra));
    return { file: place.slice(0, colon), line: Number(place.slice(colon + 1)), score };
  });
  return ranked.sort((a, b) => b.score - a.score || a.file.localeCompare(b.file) || a.line - b.line);
}
