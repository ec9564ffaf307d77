import { scrubSecrets } from '../domain/scrub.ts';
import { costOf, type Usage } from '../domain/usage.ts';
import type { RunSummary } from '../runs/summary.ts';
import { type Content, externalLink, type Html, html } from './html.ts';

const TONES: Record<string, string> = {
  verified: 'good',
  passed: 'good',
  proven: 'good',
  merged: 'good',
  review: 'warn',
  flaky: 'warn',
  skipped: 'warn',
  retrying: 'warn',
  not_published: 'warn',
  not_started: 'warn',
  not_reproduced: 'warn',
  infrastructure: 'warn',
  unchanged: 'warn',
  unfinished: 'warn',
  unreplayable: 'warn',
  green: 'good',
  red: 'bad',
  unreadable: 'bad',
  needs_info: 'warn',
  answered: 'good',
  refused: 'bad',
  failed: 'bad',
  unloadable: 'bad',
  not_fixed: 'bad',
  setup_failed: 'bad',
  stuck: 'bad',
  blamed: 'bad',
};
const LABELS: Record<string, string> = { review: 'needs review', unloadable: 'did not load', absent: 'not run' };
const LONGEST_BLOCK = 20_000;
const MOST_DIFF_LINES = 3000;

export function toneOf(state: string): string | undefined {
  return TONES[state];
}

export function labelOf(state: string): string {
  return LABELS[state] ?? state.replaceAll('_', ' ');
}

export function badge(state: string): Html {
  return html`<span class="badge ${toneOf(state)}">${labelOf(state)}</span>`;
}

export function pullLink({ number, url, fate }: NonNullable<RunSummary['pull']>): Html {
  return html`<span class="short">${externalLink(url, `#${number}`)}${fate !== 'open' && [' ', badge(fate)]}</span>`;
}

/** As the status comment gives it, but short enough for a table. */
export function cost(spent: Pick<Usage, 'dollars' | 'unpricedCalls'>): string {
  return spent.unpricedCalls && spent.dollars === 0 ? 'unknown' : costOf(spent).replace('at least', '≥');
}

export function duration(milliseconds: number): string {
  if (milliseconds < 59_950) return `${(milliseconds / 1000).toFixed(1)} s`;
  const seconds = Math.round(milliseconds / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** The time since `start`, which a live page keeps counting. */
export function clock(start: string): Html {
  const elapsed = Math.max(0, Date.now() - Date.parse(start));
  return html`<span class="short" data-elapsed="${elapsed}">${duration(elapsed)}</span>`;
}

export function moment(time: string): string {
  return `${time.slice(0, 16).replace('T', ' ')} UTC`;
}

export function facts(entries: Record<string, Content>): Html {
  const given = Object.entries(entries).filter(([, value]) => value !== undefined);
  return html`<dl class="facts">${given.map(([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>`;
}

export function block(text: string): Content {
  if (text.length <= LONGEST_BLOCK) return text.trim() !== '' && html`<pre>${text}</pre>`;
  const half = LONGEST_BLOCK / 2;
  return html`<pre>${text.slice(0, half)}\n… ${text.length - LONGEST_BLOCK} characters are only in the trace …\n${text.slice(-half)}</pre>`;
}

/** The id lets a live page know it again. */
export function fold(id: string, summary: Content, content: Content, open = false): Html {
  return html`<details id="fold-${id}" ${open && html`open`}><summary>${summary}</summary>${content}</details>`;
}

export function bullets(items: Content[]): Content {
  return items.length > 0 && html`<ul>${items.map((item) => html`<li>${item}</li>`)}</ul>`;
}

export function diff(patch: string): Html {
  const lines = scrubSecrets(patch).trimEnd().split('\n');
  let inHunk = false;
  const shown = lines.slice(0, MOST_DIFF_LINES).map((line) => {
    if (line.startsWith('diff --git ')) {
      inHunk = false;
      return html`<span class="file">${line.replace(/^diff --git a\/(.+) b\/\1$/, '$1')}</span>`;
    }
    inHunk ||= line.startsWith('@@');
    if (!inHunk) return !/^(index|---|\+\+\+) /.test(line) && html`<span class="hunk">${line}</span>`;
    return html`<span class="${{ '+': 'good', '-': 'bad', '@': 'hunk' }[line.charAt(0)]}">${line}</span>`;
  });
  const rest = lines.length - shown.length;
  return html`<pre class="diff">${shown}${rest > 0 && html`<span class="hunk">… ${rest} more lines are in the trace</span>`}</pre>`;
}
