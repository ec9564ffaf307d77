import { TALLY } from './errors.ts';
import { ALARMING, isDependencyFrame, isNoise, SPECIFIC } from './signals.ts';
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
  budget: 3950,
  forward: 0.92,
  backward: 0.8,
  ending: 6,
  endingReach: 0.88,
  dependencyFrame: 0.3,
  least: 1,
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
/** A failed step with fewer lines than this may only pass on the result of an earlier one. */
const FEW_LINES = 4;
const LAST_LINES = 3;

function shareOf({ text, inFailedStep, routine }: WeighedLine, style: Style): number {
  const share = inFailedStep ? 1 : SURROUNDINGS_SHARE;
  if (isNoise(text) || (routine && style === SHORT)) return share * NOISE_SHARE;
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

/** What every excerpt holds: the errors, their tool's count of them, and each failed step's last words. */
function essentials(lines: WeighedLine[], errors: readonly WeighedLine[]): Set<WeighedLine> {
  const spoken = lines.filter(({ text, inFailedStep, endsStep }) => inFailedStep && (text !== '' || endsStep));
  const last = spoken.flatMap(({ endsStep }, at) =>
    endsStep ? spoken.slice(Math.max(0, at - LAST_LINES), at + 1) : [],
  );
  const closing = spoken
    .filter(({ signal, text }) => signal && signal === errors[0]?.signal && TALLY.test(text))
    .slice(-2);
  return new Set([...errors, ...closing, ...last]);
}

function choose(lines: WeighedLine[], style: Style, kept: ReadonlySet<WeighedLine>): Set<WeighedLine> {
  const worth = worthOf(lines, style);
  const ranked = lines
    .map((line, index) => ({ line, worth: kept.has(line) ? Number.MAX_VALUE : (worth[index] ?? 0) }))
    .filter(({ worth }) => worth >= style.least)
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

/** The lines before a step that says next to nothing are read as if they were its own. */
function withLeadUp(lines: WeighedLine[]): WeighedLine[] {
  const inside = lines.filter(({ inFailedStep }) => inFailedStep);
  const said = inside.filter(({ text }) => text !== '' && !isNoise(text));
  if (said.length >= FEW_LINES || said.some(({ signal }) => (signal?.weight ?? 0) > SPECIFIC)) return inside;
  if (!lines.some(({ inFailedStep, signal }) => !inFailedStep && (signal?.weight ?? 0) >= ALARMING)) return inside;
  return lines.map((line) =>
    line.inFailedStep ? line : { ...line, score: line.signal?.weight ?? 0, inFailedStep: true },
  );
}

/** Under 4,000 characters, from the failed steps alone. With `whole`, as much as 8,000 characters hold. */
export function excerptOf(lines: WeighedLine[], errors: readonly WeighedLine[], whole: boolean): string {
  if (whole) return render(choose(lines, FULL, new Set()), FULL);
  const read = withLeadUp(lines);
  const fits = read.reduce((total, { text }) => total + text.length + 1, 0) < SHORT.budget;
  return render(choose(read, SHORT, fits ? new Set(read) : essentials(read, errors)), SHORT);
}
