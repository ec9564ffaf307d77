import { stripVTControlCharacters } from 'node:util';
import { CHECKOUT } from '../../../sandbox/sandbox.ts';
import { crashFrames } from '../../agent/research/crash-frames.ts';
import type { Project } from './project.ts';

const FOREIGN_FRAME =
  /^\s*(at |❯ |#\d+ ).*(node:|node_modules\/|\/scratch\/|\(<anonymous>\)|libsanitizer|\/sysdeps\/|\/csu\/|\.so[.\d]*\+0x|\b_start\b)/;
const FOREIGN_PYTHON_FRAME = /^ {2}File "(?:\/|<frozen).*\n(?: {4}.*\n)*/gm;
const CUT_FRAMES = '    [… library frames cut …]';

/** A program's report less its colours, its blank lines, the checkout's path and frames that are not the project's. */
export function tidy(report: string): string {
  const lines = stripVTControlCharacters(report)
    .replaceAll(`file://${CHECKOUT}/`, '')
    .replaceAll(`${CHECKOUT}/`, '')
    .replace(FOREIGN_PYTHON_FRAME, `${CUT_FRAMES}\n`)
    .split('\n')
    .filter((line) => line.trim() !== '')
    .map((line) => (FOREIGN_FRAME.test(line) ? CUT_FRAMES : line.trimEnd()));
  return lines.filter((line, index) => line !== CUT_FRAMES || lines[index - 1] !== CUT_FRAMES).join('\n');
}

/** The places in the project that a report names, innermost first. */
export function placesIn(report: string, { files }: Project): { file: string; line: number }[] {
  // pytest, Go's testing package and compilers begin a line with the place.
  const asFrames = report.replace(/^\s*(?:\S+: )?([^\s:]+\.\w+:\d+):.*$/gm, '$1');
  const places = crashFrames(asFrames, files).flatMap(({ path, line }) => (path && line ? [{ file: path, line }] : []));
  const outermostFirst = places[0]?.file.endsWith('.py') && !report.includes('most recent call first');
  return outermostFirst ? places.reverse() : places;
}

/** From the first line that matches `start` up to the next that matches `end`. Empty if none does. */
export function sectionOf(output: string, start: RegExp, end: RegExp): string {
  const lines = output.split('\n');
  const first = lines.findIndex((line) => start.test(line));
  if (first < 0) return '';
  const after = lines.findIndex((line, index) => index > first && end.test(line));
  return lines.slice(first, after < 0 ? undefined : after).join('\n');
}
