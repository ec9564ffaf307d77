import { plural } from '../domain/text.ts';
import type { PullRecord } from '../runs/pulls.ts';
import type { RunSummary } from '../runs/summary.ts';
import type { Catalogue, RepositoryRuns, Totals } from './catalogue.ts';
import { weeklyChart } from './chart.ts';
import type { Page } from './document.ts';
import { type Content, externalLink, type Html, html } from './html.ts';
import { listUrl, perMergedFix, runList } from './list-page.ts';
import { badge, cost, facts, fold } from './parts.ts';

const MOST_REASONS = 3;
const FIRST_PULLS = 10;
const MOST_PULLS = 100;

function charts({ runs, pulls, applied }: Totals): Html {
  const merges = pulls.flatMap(({ fate, endedAt }) =>
    fate === 'merged' && endedAt ? [{ time: endedAt, amount: 1 }] : [],
  );
  merges.push(...applied.map(({ time }) => ({ time, amount: 1 })));
  const spending = runs.map(({ time, dollars }) => ({ time, amount: dollars }));
  const short = (sum: number): string => `$${sum.toFixed(sum < 1 ? 2 : Number(sum < 10))}`;
  return html`<div class="charts">${weeklyChart('Merged each week', merges, String)}${weeklyChart('Spent each week', spending, short)}</div>`;
}

function commonReasons(runs: readonly RunSummary[]): Content {
  const counts = new Map<string, number>();
  for (const { reason } of runs.toReversed()) if (reason) counts.set(reason, (counts.get(reason) ?? 0) + 1);
  const common = [...counts].sort(([, a], [, b]) => b - a).slice(0, MOST_REASONS);
  return common.map(
    ([reason, count]) => html`<span class="muted reason">${count > 1 && `${count} × `}${reason}</span>`,
  );
}

function endings(name: string, { byState }: Totals): Html {
  const rows = [...byState]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(
      ([result, runs]) =>
        html`<tr><td>${badge(result)}</td><td class="short"><a href="${listUrl({ repository: name, result })}">${plural(runs.length, 'run')}</a></td><td>${commonReasons(runs)}</td></tr>`,
    );
  return html`<h2>How runs ended</h2><table id="endings"><tr><th>Result</th><th>Runs</th><th>Most often because</th></tr>${rows}</table>`;
}

function pullTable(pulls: readonly PullRecord[]): Html {
  const rows = pulls.map(({ number, url, title, fate, runs, dollars }) => {
    const links = runs.map(({ runId, expired }, index) => [
      ' ',
      expired ? index + 1 : html`<a href="runs/${runId}">${index + 1}</a>`,
    ]);
    const unpricedCalls = runs.reduce((sum, run) => sum + (run.unpricedCalls ?? 0), 0);
    return html`<tr><td>${externalLink(url, `#${number}`)} ${title}<br><span class="muted">${plural(runs.length, 'run')}:${links}</span></td><td>${badge(fate)}</td><td class="short number">${cost({ dollars, unpricedCalls })}</td></tr>`;
  });
  return html`<table class="pulls"><tr><th>Pull request</th><th>Fate</th><th class="number">Cost</th></tr>${rows}</table>`;
}

function overview(repository: RepositoryRuns, jobs: Content): Html {
  const { totals } = repository;
  const { runs, pulls, merged, spent } = totals;
  const older = pulls.slice(FIRST_PULLS, MOST_PULLS);
  return html`${facts({
    Runs: runs.length,
    Opened: pulls.length,
    Merged: merged,
    Closed: pulls.filter(({ fate }) => fate === 'closed').length,
    'Applied at once': totals.applied.length || undefined,
    Spent: cost(spent),
    'Per merged fix': perMergedFix(repository),
  })}${charts(totals)}<h2>Which jobs replay</h2>${jobs}${runs.length > 0 && endings(repository.name, totals)}
${pulls.length > 0 && html`<h2>Pull requests</h2>${pullTable(pulls.slice(0, FIRST_PULLS))}`}
${older.length > 0 && fold('pulls', `The ${older.length} before those`, pullTable(older))}<h2>Runs</h2>`;
}

/** Whether the App earns its place on one repository. A search there shows only its runs. */
export function repositoryPage(
  catalogue: Catalogue,
  repository: RepositoryRuns,
  query: URLSearchParams,
  jobs: Content,
): Page {
  const searching = ['q', 'result', 'number', 'before'].some((name) => query.get(name));
  const back = searching && html` · <a href="${listUrl({ repository: repository.name })}">This repository's record</a>`;
  return {
    title: repository.name,
    formTargets: "'self'",
    body: html`<p class="muted"><a href="runs">All runs</a>${back}</p><h1>${repository.name}</h1>
${!searching && overview(repository, jobs)}${runList(catalogue, query, repository)}`,
  };
}
