import { lastEvent, type TraceEvent } from '../domain/events.ts';
import { type Content, type Html, html } from './html.ts';

const TONES: Record<string, string> = {
  verified: 'good',
  passed: 'good',
  proven: 'good',
  merged: 'good',
  review: 'warn',
  flaky: 'warn',
  skipped: 'warn',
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
const LONGEST_BLOCK = 20_000;
const MOST_DIFF_LINES = 3000;

export function badge(state: string): Html {
  return html`<span class="badge ${TONES[state]}">${state.replaceAll('_', ' ')}</span>`;
}

/** The verdict of a fix, or else the outcome. */
export function stateOf(events: readonly TraceEvent[]): string {
  const result = lastEvent(events, 'run.finished')?.result;
  if (!result) return 'running';
  return (result.outcome === 'fixed' && result.verdict) || result.outcome;
}

export function titleOf(events: readonly TraceEvent[]): string {
  const task = lastEvent(events, 'run.started')?.task;
  const title = lastEvent(events, 'run.finished')?.result.title || task?.issue?.split('\n')[0];
  return (title || task?.triage?.failingTests[0] || 'A failing check').slice(0, 200);
}

export function dollars(amount: number): string {
  return amount > 0 && amount < 0.005 ? '<$0.01' : `$${amount.toFixed(2)}`;
}

export function duration(milliseconds: number): string {
  if (milliseconds < 59_950) return `${(milliseconds / 1000).toFixed(1)} s`;
  const seconds = Math.round(milliseconds / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export function moment(time: Date): string {
  return `${time.toISOString().slice(0, 16).replace('T', ' ')} UTC`;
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

/** The id lets a live page keep it open. */
export function fold(id: string, summary: Content, content: Content, open = false): Html {
  return html`<details id="fold-${id}" ${open && html`open`}><summary>${summary}</summary>${content}</details>`;
}

export function bullets(items: Content[]): Content {
  return items.length > 0 && html`<ul>${items.map((item) => html`<li>${item}</li>`)}</ul>`;
}

export function diff(patch: string): Html {
  const lines = patch.trimEnd().split('\n');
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
