import { randomUUID } from 'node:crypto';
import type { Step } from '../../../src/domain/plan.ts';
import { GUEST_ROOT } from '../../languages/parts/guest.ts';
import { isPresent } from '../../languages/parts/lacking.ts';
import type { Inquiry } from './gatherer.ts';
import { probesFor, siteOf } from './languages.ts';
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

export async function spectrumOf(inquiry: Inquiry, step: Step): Promise<Spectrum> {
  const { workspace, project, remainingMs } = inquiry;
  const [own] = probesFor(inquiry)
    .map(({ coverage }) => coverage)
    .filter(isPresent)
    .filter((one) => one !== 'preload');
  if (own) {
    const file = `${GUEST_ROOT}/${randomUUID()}.cover`;
    const { exitCode } = await workspace.runStep(own.measured(siteOf(inquiry, step), file), {
      timeoutMs: remainingMs(),
    });
    const profile = String((await workspace.sandbox.readFile(file, MAX_PROFILE_BYTES)) ?? '');
    return { lines: new Set(own.linesIn(profile, project.files).map(placeOf)), passed: exitCode === 0 };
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
