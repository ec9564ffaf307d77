import { type Signal, shapeOf, signalOf } from './signals.ts';
import type { Step } from './steps.ts';
import type { Line } from './transcript.ts';

export interface WeighedLine extends Line {
  signal: Signal | undefined;
  /** The signal's weight, less for lines far from the end of their step. */
  strength: number;
  /** The strength, less for lines that add little to what others say. */
  score: number;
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

function weighStep({ lines, surroundings }: Step): WeighedLine[] {
  const seen = new Map<Signal | undefined, number>();
  const inside = lines.map((line, index) => {
    const signal = signalOf(line.text);
    const distance = lines.length - 1 - index;
    const strength = (signal?.weight ?? 0) * (FAR_FACTOR + (1 - FAR_FACTOR) * Math.exp(-distance / FAR_LINES));
    const earlier = distance < FAR_LINES ? (seen.get(signal) ?? 0) : 0;
    seen.set(signal, earlier + 1);
    const score = strength * Math.max(LIST_FLOOR, 1 - earlier * LIST_FADE);
    return { ...line, signal, strength, score, inFailedStep: true, endsStep: distance === 0 };
  });
  const outside = surroundings.map((line) => {
    const signal = signalOf(line.text);
    const strength = (signal?.weight ?? 0) * SURROUNDINGS_FACTOR;
    return { ...line, signal, strength, score: strength, inFailedStep: false, endsStep: false };
  });
  return [...inside, ...outside];
}

/** Scores the steps' lines, and returns them in the log's order. */
export function weigh(steps: Step[]): WeighedLine[] {
  const lines = steps.flatMap(weighStep);
  const shapes = new Set<string>();
  for (const line of lines.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score)) {
    const shape = shapeOf(line.text);
    if (shapes.has(shape)) line.score *= REPEAT_FACTOR;
    shapes.add(shape);
  }
  return lines.sort((a, b) => a.number - b.number);
}
