import { clip } from '../../../src/domain/text.ts';
import type { Item } from './gatherer.ts';

const LONGEST_HEADING = 400;
const SAME_COMMAND = '(the first command again)';
const SHRINK = 0.9;

/** Cuts whole lines from the middle, since half a line of code is worse than none. */
function cutLines(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const lines = text.split('\n');
  const head: string[] = [];
  const tail: string[] = [];
  let room = limit - 30;
  while (lines.length > 0) {
    const fromHead = head.length <= 2 * tail.length + 1;
    room -= (lines.at(fromHead ? 0 : -1)?.length ?? 0) + 1;
    if (room < 0) break;
    if (fromHead) head.push(lines.shift() ?? '');
    else tail.unshift(lines.pop() ?? '');
  }
  return room < -limit / 2 ? clip(text, limit) : [...head, `[… ${lines.length} lines cut …]`, ...tail].join('\n');
}

/** A long command is spelled out only the first time. */
function headingOf(item: Item, items: readonly Item[]): string {
  const [command = ''] = item.heading.split('  # ');
  const isRepeat = items[0] !== item && items[0]?.heading === command && command.length > SAME_COMMAND.length;
  return isRepeat ? SAME_COMMAND + item.heading.slice(command.length) : clip(item.heading, LONGEST_HEADING);
}

function layOut(items: readonly Item[], textOf: (item: Item) => string): string {
  const block = (item: Item, mark: string): string => `${mark}${headingOf(item, items)}\n${textOf(item)}`;
  return [
    ...items.filter((item) => !item.hypothesis).map((item) => block(item, '$ ')),
    ...items.filter((item) => item.hypothesis).map((item) => block(item, 'Hypothesis, not observation: ')),
  ].join('\n\n');
}

export function renderWhole(items: readonly Item[]): string {
  return layOut(items, (item) => item.text);
}

/** Every item within its own limit, and all of them shrunk alike until they fit. `note` follows if any was cut. */
export function render(items: readonly Item[], limit: number, note = ''): string {
  const whole = renderWhole(items);
  let text = whole;
  for (let scale = 1; scale > 0.05; scale *= SHRINK) {
    text = layOut(items, (item) => cutLines(item.text, Math.floor(item.limit * scale)));
    if (text !== whole && note) text += `\n\n${note}`;
    if (text.length <= limit) break;
  }
  return clip(text, limit);
}
