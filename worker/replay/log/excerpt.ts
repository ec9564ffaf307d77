import { isDependencyFrame, isNoise, SPECIFIC } from './signals.ts';
import type { WeighedLine } from './weigh.ts';

interface Style {
  budget: number;
  /** The share of a line's score that reaches the next line, and the previous one. */
  forward: number;
  backward: number;
  /** The score of a step's last line, and the share of it that reaches each line before. */
  ending: number;
  endingReach: number;
  /** What a stack frame in a dependency is worth, as a share of its neighbours. */
  dependencyFrame: number;
  /** Lines worth less than this are left out even if there is room. */
  least: number;
  lineLength: number;
}

const SHORT: Style = {
  budget: 4000,
  forward: 0.92,
  backward: 0.8,
  ending: 6,
  endingReach: 0.88,
  dependencyFrame: 0.3,
  least: 1.5,
  lineLength: 500,
};
const FULL: Style = {
  budget: 8000,
  forward: 0.996,
  backward: 0.92,
  ending: 7,
  endingReach: 0.985,
  dependencyFrame: 1,
  least: 0,
  lineLength: 2000,
};
const NOISE_SHARE = 0.5;
const SURROUNDINGS_SHARE = 0.3;
const GAP = '…';
/** A short excerpt will do if it leaves out no line that scores this share of the best. */
const NOTABLE = 0.6;

function shareOf({ text, inFailedStep }: WeighedLine, style: Style): number {
  const share = inFailedStep ? 1 : SURROUNDINGS_SHARE;
  if (isNoise(text)) return share * NOISE_SHARE;
  return isDependencyFrame(text) ? share * style.dependencyFrame : share;
}

/** Spreads each score to the lines around it, so that a message comes with its whole block. */
function worthOf(lines: WeighedLine[], style: Style): number[] {
  const worth = lines.map(({ score }) => score);
  let carried = 0;
  for (const [index, line] of lines.entries()) {
    carried = Math.max(line.score, carried * style.forward);
    worth[index] = carried;
    if (line.endsStep) carried = 0;
  }
  let ending = 0;
  carried = 0;
  for (const [index, line] of [...lines.entries()].reverse()) {
    carried = Math.max(line.score, carried * style.backward);
    ending = line.endsStep ? style.ending : ending * style.endingReach;
    worth[index] = Math.max(worth[index] ?? 0, carried, ending) * shareOf(line, style);
  }
  return worth;
}

/** A very long line is cut to the part that tells. */
function shown({ text, signal }: WeighedLine, length: number): string {
  if (text.length <= length) return text;
  const at = signal?.pattern.exec(text)?.index ?? 0;
  const start = Math.max(0, Math.min(at - length / 4, text.length - length));
  return `${start > 0 ? GAP : ''}${text.slice(start, start + length)}${start + length < text.length ? GAP : ''}`;
}

function choose(lines: WeighedLine[], style: Style): Set<WeighedLine> {
  const worth = worthOf(lines, style);
  const ranked = lines
    .map((line, index) => ({ line, worth: worth[index] ?? 0 }))
    .filter(({ line, worth }) => worth >= style.least && (line.inFailedStep || style === FULL))
    .sort((a, b) => b.worth - a.worth || b.line.number - a.line.number);
  const chosen = new Set<WeighedLine>();
  const numbers = new Set<number>();
  let left = style.budget;
  for (const { line } of ranked) {
    const gapsOpened = 1 - Number(numbers.has(line.number - 1)) - Number(numbers.has(line.number + 1));
    const cost = shown(line, style.lineLength).length + 1 + gapsOpened * (GAP.length + 1);
    if (cost > left && left < 200) break;
    if (cost > left) continue;
    left -= cost;
    chosen.add(line);
    numbers.add(line.number);
  }
  return chosen;
}

function render(chosen: Set<WeighedLine>, style: Style): string {
  const lines = [...chosen].sort((a, b) => a.number - b.number);
  const parts = lines.map((line, index) => {
    const follows = index === 0 || lines[index - 1]?.number === line.number - 1;
    return `${follows ? '' : `${GAP}\n`}${shown(line, style.lineLength)}`;
  });
  return parts.join('\n').replace(/^\n+/, '').trimEnd().toWellFormed();
}

/** Short where the cause was recognised and all that is notable fits; otherwise as much as the budget allows. */
export function excerptOf(lines: WeighedLine[], sure: boolean): string {
  if (sure) {
    const chosen = choose(lines, SHORT);
    const best = lines.reduce((most, { score }) => Math.max(most, score), SPECIFIC);
    if (lines.every((line) => line.score < best * NOTABLE || chosen.has(line))) return render(chosen, SHORT);
  }
  return render(choose(lines, FULL), FULL);
}
