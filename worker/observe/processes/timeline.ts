import { stripVTControlCharacters } from 'node:util';

const MOST_ENTRIES = 2000;
const LONGEST_LINE = 300;
/** A heartbeat among a few processes repeats within this many entries. */
const FOLD_DISTANCE = 6;
/** The first repeats stay apart, since a request that came twice may be the whole bug. */
const UNFOLDED = 3;
const WINDOW = { before: 12, after: 12, last: 8 };
const ANOMALY =
  /(?<!\b(?:0|no) )(?:\b(?:fatal|panic(?:ked)?|traceback|fail(?:ed|ure)|refused|timed out|deadlock|warn(?:ing)?)|error|exception)\b(?!["']?[:=] ?(?:null|none|nil|false|0))/i;

interface Entry {
  index: number;
  label: string;
  text: string;
  /** Equal for lines of one process that differ only in their numbers. */
  shape: string;
  repeats: number;
  latest: string;
}

function describe({ label, text, repeats, latest }: Entry): string {
  const folded = latest === text ? ` [×${repeats + 1}]` : ` [and ${repeats} like it, the last: ${latest}]`;
  return `${label && `${label}| `}${text}${repeats > 0 ? folded : ''}`;
}

/** The logs of several processes in order of arrival, in bounded memory, with repeats folded. */
export class Timeline {
  #recent: Entry[] = [];
  #aroundAnomaly: Entry[] = [];
  #anomaly: number | undefined;
  #count = 0;
  readonly #unfinished = new Map<string, string>();

  /** Takes output in whatever pieces it arrives. */
  write(label: string, chunk: string): void {
    const lines = ((this.#unfinished.get(label) ?? '') + chunk).split('\n');
    this.#unfinished.set(label, lines.pop()?.slice(0, LONGEST_LINE + 1) ?? '');
    for (const line of lines) this.add(label, line);
  }

  add(label: string, line: string, anomalous = false): void {
    const plain = stripVTControlCharacters(line.slice(0, 4 * LONGEST_LINE)).trimEnd();
    if (plain === '') return;
    const text = plain.length > LONGEST_LINE ? `${plain.slice(0, LONGEST_LINE).toWellFormed()}…` : plain;
    const shape = `${label} ${text.replace(/\d+/g, '0')}`;
    const isFirstAnomaly = this.#anomaly === undefined && (anomalous || ANOMALY.test(text));
    const alike = this.#recent.slice(-FOLD_DISTANCE * UNFOLDED).filter((entry) => entry.shape === shape);
    const last = alike.at(-1);
    if (last && alike.length >= UNFOLDED && !isFirstAnomaly && this.#count - last.index <= FOLD_DISTANCE) {
      last.repeats++;
      last.latest = text;
      return;
    }
    const entry = { index: this.#count++, label, text, shape, repeats: 0, latest: text };
    if (isFirstAnomaly) {
      this.#anomaly = entry.index;
      this.#aroundAnomaly = this.#recent.slice(-WINDOW.before);
    }
    if (this.#anomaly !== undefined && entry.index <= this.#anomaly + WINDOW.after) this.#aroundAnomaly.push(entry);
    this.#recent.push(entry);
    if (this.#recent.length > 2 * MOST_ENTRIES) this.#recent = this.#recent.slice(-MOST_ENTRIES);
  }

  /** Everything if it has at most `most` lines; otherwise the window around the first anomaly, and the end. */
  render(most: number, only?: string): string {
    const wanted = (entry: Entry): boolean => only === undefined || entry.label === only;
    const window = this.#aroundAnomaly.filter(wanted);
    const last = this.#recent.filter(wanted).slice(-Math.max(WINDOW.last, most - window.length));
    const all = this.#recent.filter(wanted);
    const shown = [...new Set([...window, ...(all.length <= most ? all : last)])].sort((a, b) => a.index - b.index);
    const lines = shown.flatMap((entry, position) => {
      const gap = entry.index - (shown[position - 1]?.index ?? -1) - 1;
      return [...(gap > 0 ? [`[… ${gap} lines cut …]`] : []), describe(entry)];
    });
    const partial = [...this.#unfinished].filter(([label, text]) => text && (only === undefined || label === only));
    return [...lines, ...partial.map(([label, text]) => `${label && `${label}| `}${text}`)].join('\n');
  }
}
