import { oneLine } from '../../../src/domain/text.ts';
import type { Lead } from './gatherer.ts';
import type { Frame, Snapshot } from './probe.ts';

const LONGEST_VALUE = 220;
const LONGEST_LOCALS = 520;
const MOST_FRAMES = 5;

export function placeOf({ file, line }: Pick<Frame, 'file' | 'line'>): string {
  return `${file}:${line}`;
}

/** Shortens the longest values until all fit. */
function describeLocals({ locals }: Frame, limit: number): string {
  let text = '';
  for (let longest = LONGEST_VALUE; longest > 20; longest = Math.floor(longest * 0.7)) {
    text = locals.map(([name, value]) => `${name}=${shorten(value, longest)}`).join(', ');
    if (text.length <= limit) break;
  }
  return shorten(text, limit);
}

/** Unlike `oneLine`, it keeps the spaces inside a string as they are. */
function shorten(value: string, limit: number): string {
  const line = value.replace(/\s*\n\s*/g, ' ');
  return line.length > limit ? `${line.slice(0, limit).toWellFormed()}…` : line;
}

function describeFrame(frame: Frame, depth: number): string {
  const locals = describeLocals(frame, depth < 2 ? LONGEST_LOCALS : LONGEST_LOCALS / 2);
  return `  ${placeOf(frame)}${frame.name && ` in ${frame.name}`}${locals && `: ${locals}`}`;
}

export function describeStack(title: string, frames: readonly Frame[]): string {
  const cut = frames.length > MOST_FRAMES ? ['  [… outer frames cut …]'] : [];
  return [oneLine(title, 240), ...frames.slice(0, MOST_FRAMES).map(describeFrame), ...cut].join('\n');
}

export function describeReturn({ title, frames: [frame] }: Snapshot): string {
  const locals = describeLocals(frame, LONGEST_LOCALS * 0.7);
  const returned = title ? `returned ${shorten(title, LONGEST_VALUE)}` : 'reached';
  return `${placeOf(frame)} ${frame.name || 'function'} ${returned}${locals && ` with ${locals}`}`;
}

/** The inner frames of a stack are the more suspect. */
export function stackLeads(
  frames: readonly Pick<Frame, 'file' | 'line'>[],
  source: Lead['source'],
  weight = 1,
): Lead[] {
  return frames.map(({ file, line }, depth) => ({ file, line, source, weight: weight * 0.85 ** depth }));
}
