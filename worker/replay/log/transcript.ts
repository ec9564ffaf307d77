import { shapeOf, signalOf } from './signals.ts';

export interface Line {
  /** Position in the log. A gap between two numbers means that lines were left out. */
  number: number;
  text: string;
}

interface Passage {
  weight: number;
  lines: Line[];
}

const RECENT_LINES = 20_000;
const RECENT_CHARACTERS = 2_000_000;
const MOST_PASSAGES = 300;
const LINES_BEFORE = 3;
const LINES_AFTER = 12;

/** Output of any length in bounded memory: the latest lines whole, and of older ones the most telling passages. */
export class Transcript {
  #recent: Line[] = [];
  #characters = 0;
  #passages = new Map<string, Passage>();
  /** What a passage must outweigh, once there is no more room. */
  #bar = 2;

  add(line: Line): void {
    this.#recent.push(line);
    this.#characters += line.text.length;
    if (this.#recent.length > RECENT_LINES || this.#characters > RECENT_CHARACTERS) this.#condenseOlderHalf();
  }

  lines(): Line[] {
    const older = [...this.#passages.values()].flatMap(({ lines }) => lines);
    const unique = new Map([...older, ...this.#recent].map((line) => [line.number, line]));
    return [...unique.values()].sort((a, b) => a.number - b.number);
  }

  #condenseOlderHalf(): void {
    const half = Math.ceil(this.#recent.length / 2);
    for (const [index, { text }] of this.#recent.slice(0, half).entries()) {
      const weight = signalOf(text)?.weight ?? 0;
      if (weight <= this.#bar || this.#passages.has(shapeOf(text))) continue;
      const lines = this.#recent.slice(Math.max(0, index - LINES_BEFORE), index + LINES_AFTER + 1).map(detached);
      this.#passages.set(structuredClone(shapeOf(text)), { weight, lines });
      if (this.#passages.size >= 2 * MOST_PASSAGES) this.#dropLightPassages();
    }
    this.#recent = this.#recent.slice(half);
    this.#characters = this.#recent.reduce((sum, { text }) => sum + text.length, 0);
  }

  #dropLightPassages(): void {
    const heaviest = [...this.#passages].sort(([, a], [, b]) => b.weight - a.weight).slice(0, MOST_PASSAGES);
    this.#passages = new Map(heaviest);
    this.#bar = heaviest.at(-1)?.[1].weight ?? this.#bar;
  }
}

/** A slice of a string keeps the whole chunk that it was cut from alive; a copy does not. */
function detached({ number, text }: Line): Line {
  return { number, text: structuredClone(text) };
}
