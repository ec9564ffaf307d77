import { type Html, html } from './html.ts';

const WEEKS = 12;
const WEEK_MS = 7 * 86_400_000;
/** 1970 began on a Thursday. */
const FIRST_MONDAY_MS = 4 * 86_400_000;
const SLOT = 30;
const TOP = 16;
const HEIGHT = 90;

function weekOf(milliseconds: number): number {
  return Math.floor((milliseconds - FIRST_MONDAY_MS) / WEEK_MS);
}

function mondayOf(week: number): string {
  const options = { month: 'short', day: 'numeric', timeZone: 'UTC' } as const;
  return new Date(week * WEEK_MS + FIRST_MONDAY_MS).toLocaleDateString('en', options);
}

/** Sums amounts over each of the latest weeks, and draws a bar with its value for each. */
export function weeklyChart(
  title: string,
  amounts: readonly { time: string; amount: number }[],
  format: (sum: number) => string,
  now: number = Date.now(),
): Html {
  const first = weekOf(now) - WEEKS + 1;
  const sums = Array.from({ length: WEEKS }, () => 0);
  for (const { time, amount } of amounts) {
    const slot = weekOf(Date.parse(time)) - first;
    if (slot >= 0 && slot < WEEKS) sums[slot] = (sums[slot] ?? 0) + amount;
  }
  const most = Math.max(...sums) || 1;
  const bars = sums.map((sum, slot) => {
    const height = Math.max(1, Math.round((sum / most) * HEIGHT));
    const [middle, top] = [slot * SLOT + SLOT / 2, TOP + HEIGHT - height];
    return html`<g><title>Week of ${mondayOf(first + slot)}: ${format(sum)}</title><rect class="${sum === 0 && 'empty'}" x="${middle - 11}" y="${top}" width="22" height="${height}" rx="1.5"/>
${sum > 0 && html`<text x="${middle}" y="${top - 4}">${format(sum)}</text>`}${slot % 3 === 1 && html`<text class="axis" x="${middle}" y="${TOP + HEIGHT + 15}">${mondayOf(first + slot)}</text>`}</g>`;
  });
  const spoken = `${title}, oldest first: ${sums.map(format).join(', ')}`;
  return html`<figure><figcaption class="muted">${title}</figcaption><svg role="img" aria-label="${spoken}" viewBox="0 0 ${WEEKS * SLOT} ${TOP + HEIGHT + 20}">${bars}</svg></figure>`;
}
