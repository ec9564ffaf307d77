import { lastEvent } from '../domain/events.ts';
import type { PullRecord } from '../queue/track-record.ts';
import { runStartTime } from '../runs/run-id.ts';
import type { RunStore } from '../runs/run-store.ts';
import { usageOf } from '../runs/trace.ts';
import type { Page } from './document.ts';
import { externalLink, type Html, html } from './html.ts';
import { badge, dollars, facts, moment, stateOf, titleOf } from './parts.ts';

const RUNS_A_PAGE = 30;

/** One damaged trace must not hide the others. */
async function runRow(store: RunStore, runId: string): Promise<Html> {
  const read = await store.read(runId).catch(() => null);
  const events = read ?? [];
  return html`<tr><td><a href="runs/${runId}">${read ? titleOf(events) : runId}</a><br>
<span class="muted">${lastEvent(events, 'run.started')?.task.repository}</span></td>
<td class="muted short wide-only">${moment(runStartTime(runId))}</td>
<td>${badge(read ? stateOf(events) : 'unreadable')}</td><td class="short">${dollars(usageOf(events).dollars)}</td></tr>`;
}

function tally(pulls: PullRecord[]): Html {
  const merged = pulls.filter(({ fate }) => fate === 'merged').length;
  const spent = pulls.reduce((sum, pull) => sum + pull.dollars, 0);
  return facts({
    Opened: pulls.length,
    Merged: merged,
    Closed: pulls.filter(({ fate }) => fate === 'closed').length,
    'Spent on pull requests': dollars(spent),
    'Per merged fix': merged > 0 ? dollars(spent / merged) : '–',
  });
}

/** Links are relative, so that the App may be served below a path. */
export async function listPage(store: RunStore, pulls: PullRecord[], before: string | null): Promise<Page> {
  const older = (await store.list()).filter((runId) => before === null || runId < before);
  const shown = older.slice(0, RUNS_A_PAGE);
  const rows = await Promise.all(shown.map((runId) => runRow(store, runId)));
  const records = [...new Set(pulls.map((pull) => pull.repository))]
    .sort()
    .map(
      (name) =>
        html`<h3><a href="runs?repository=${encodeURIComponent(name)}">${name}</a></h3>${tally(pulls.filter((pull) => pull.repository === name))}`,
    );
  const table = html`<table><tr><th>Run</th><th class="wide-only">Started</th><th>Result</th><th>Cost</th></tr>${rows}</table>`;
  return {
    title: 'Runs',
    body: html`<h1>Runs</h1>${rows.length > 0 ? table : html`<p>There are none yet. Label an issue <code>agent-fix</code> to start one.</p>`}
${older.length > shown.length && html`<p><a href="runs?before=${shown.at(-1)}">Older runs</a></p>`}
${records.length > 0 && html`<h2>Track record</h2>${records}`}`,
  };
}

export function trackRecordPage(repository: string, allPulls: PullRecord[]): Page {
  const pulls = allPulls.filter((pull) => pull.repository === repository);
  const rows = pulls.map(
    (pull) => html`<tr><td>${externalLink(pull.url, `#${pull.number}`)}</td><td>${badge(pull.fate)}</td>
<td>${pull.runIds.map((runId, index) => html`<a href="runs/${runId}">${index + 1}</a> `)}</td><td class="short">${dollars(pull.dollars)}</td></tr>`,
  );
  return {
    title: repository,
    body: html`<p class="muted"><a href="runs">All runs</a></p><h1>${repository}</h1>${tally(pulls)}
<table><tr><th>Pull request</th><th>Fate</th><th>Runs</th><th>Cost</th></tr>${rows}</table>`,
  };
}
