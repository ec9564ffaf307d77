import { stripVTControlCharacters } from 'node:util';
import { CHECKOUT } from '../../../sandbox/sandbox.ts';
import { LANGUAGES } from '../../languages/registry.ts';
import { languageOf } from '../../languages/sources.ts';
import { crashFrames } from '../../languages/stack-frames.ts';
import type { Project } from './project.ts';

const NOISE = LANGUAGES.flatMap(({ frames }) => frames.noise ?? []);
const CUT_FRAMES = '    [… library frames cut …]';

/** A program's report less its colours, its blank lines, the checkout's path and frames that are not the project's. */
export function tidy(report: string): string {
  const plain = stripVTControlCharacters(report).replaceAll(`file://${CHECKOUT}/`, '').replaceAll(`${CHECKOUT}/`, '');
  const lines = NOISE.reduce((text, noise) => text.replace(noise, `${CUT_FRAMES}\n`), plain)
    .split('\n')
    .filter((line) => line.trim() !== '')
    .map((line) => line.trimEnd());
  return lines.filter((line, index) => line !== CUT_FRAMES || lines[index - 1] !== CUT_FRAMES).join('\n');
}

/** The places in the project that a report names, innermost first. */
export function placesIn(report: string, { files }: Project): { file: string; line: number }[] {
  // pytest, Go's testing package and compilers begin a line with the place.
  const asFrames = report.replace(/^\s*(?:\S+: )?([^\s:]+\.\w+:\d+):.*$/gm, '$1');
  const places = crashFrames(asFrames, files).flatMap(({ path, line }) => (path && line ? [{ file: path, line }] : []));
  const outermostFirst = languageOf(places[0]?.file ?? '')?.frames.isOutermostFirst?.(report);
  return outermostFirst ? places.reverse() : places;
}
