import { ALARMING, messageOf, type Signal, shapeOf, signalOf } from './signals.ts';
import type { Step } from './steps.ts';
import type { Line } from './transcript.ts';

export interface WeighedLine extends Line {
  signal: Signal | undefined;
  /** The signal's weight, less for lines far from the end of their step. */
  strength: number;
  /** The strength, less for lines that add little to what others say. */
  score: number;
  /** One of many lines of its step that begin alike and report no error: progress, in whatever words. */
  routine: boolean;
  inFailedStep: boolean;
  endsStep: boolean;
}

const FAR_LINES = 300;
const FAR_FACTOR = 0.65;
const SURROUNDINGS_FACTOR = 0.15;
const REPEAT_FACTOR = 0.4;
/** In a long list of one tool's errors, the first few usually explain the rest. */
const LIST_FADE = 0.03;
const LIST_FLOOR = 0.6;
const ROUTINE_LINES = 25;

/** A line's first word. An indented line has none, as it belongs to the one above. */
function openingOf(text: string): string {
  return /^[^\p{L}\s]*\s?[^\p{L}]{0,12}\p{L}+/u.exec(/^\s\s/.test(text) ? '' : shapeOf(text))?.[0] ?? '';
}

function routineOpenings(lines: Line[]): Set<string> {
  const counts = new Map<string, number>();
  for (const opening of lines.map(({ text }) => openingOf(text))) counts.set(opening, (counts.get(opening) ?? 0) + 1);
  const common = [...counts].filter(([opening, count]) => count >= ROUTINE_LINES && !/^$|error|^E$/i.test(opening));
  return new Set(common.map(([opening]) => opening));
}

function weighStep({ lines, surroundings }: Step): WeighedLine[] {
  const seen = new Map<Signal | undefined, number>();
  const openings = routineOpenings(lines.map((line) => ({ ...line, text: messageOf(line.text) })));
  const inside = lines.map((line, index) => {
    const signal = signalOf(line.text);
    const distance = lines.length - 1 - index;
    const strength = (signal?.weight ?? 0) * (FAR_FACTOR + (1 - FAR_FACTOR) * Math.exp(-distance / FAR_LINES));
    const earlier = distance < FAR_LINES ? (seen.get(signal) ?? 0) : 0;
    seen.set(signal, earlier + 1);
    const score = strength * Math.max(LIST_FLOOR, 1 - earlier * LIST_FADE);
    const routine = (signal?.weight ?? 0) < ALARMING && openings.has(openingOf(messageOf(line.text)));
    return { ...line, signal, strength, score, routine, inFailedStep: true, endsStep: distance === 0 };
  });
  const outside = surroundings.map((line) => {
    const signal = signalOf(line.text);
    const strength = (signal?.weight ?? 0) * SURROUNDINGS_FACTOR;
    return { ...line, signal, strength, score: strength, routine: false, inFailedStep: false, endsStep: false };
  });
  return [...inside, ...outside];
}

/** What a line says, wherever in the code it says it. */
function gistOf(text: string): string {
  return shapeOf(text).replace(/^\S+[:(]0[\w:,()]* /, '');
}

/** Scores the steps' lines, and returns them in the log's order. */
export function weigh(steps: Step[]): WeighedLine[] {
  const lines = steps.flatMap(weighStep);
  const said = new Set<string>();
  for (const line of lines.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score)) {
    const gist = gistOf(line.text);
    if (said.has(gist)) line.score *= REPEAT_FACTOR;
    said.add(gist);
  }
  return lines.sort((a, b) => a.number - b.number);
}
