import { runStateSchema } from '../runs/state.ts';
import type { RunSummary } from '../runs/summary.ts';
import type { Catalogue, RepositoryRuns } from './catalogue.ts';
import type { Page } from './document.ts';
import { type Content, type Html, html } from './html.ts';
import { badge, cost, labelOf, moment, pullLink } from './parts.ts';

// Links are relative, so that the App may be served below a path.

const RUNS_A_PAGE = 30;

export function listUrl(fields: Record<string, string>): string {
  return `runs?${new URLSearchParams(Object.entries(fields).filter(([, value]) => value !== ''))}`;
}

function runRow(run: RunSummary): Html {
  const { runId, title, repository, numbers, pull, reason, time, state, expired } = run;
  const threads = numbers.filter((number) => number !== pull?.number).map((number) => ` #${number}`);
  return html`<tr><td>${expired ? title : html`<a href="runs/${runId}">${title}</a>`}<br>
<span class="muted">${repository}${threads} ${pull && html`→ ${pullLink(pull)}`} ${expired && '(expired)'}</span>${reason && html`<span class="muted reason">${reason}</span>`}</td>
<td class="muted short wide-only">${moment(time)}</td><td>${badge(state)}</td><td class="short number">${cost(run)}</td></tr>`;
}

function select(name: string, label: string, chosen: string, options: readonly [value: string, text: string][]): Html {
  const choices = options.map(
    ([value, text]) => html`<option value="${value}" ${value === chosen && html`selected`}>${text}</option>`,
  );
  return html`<label>${label}<select name="${name}"><option value="">Any</option>${choices}</select></label>`;
}

/** The form, and the page of runs that `query` asks for. */
export function runList(catalogue: Catalogue, query: URLSearchParams, repository?: RepositoryRuns): Html {
  const [q, result, number] = ['q', 'result', 'number'].map((name) => query.get(name)?.trim() ?? '') as [
    string,
    string,
    string,
  ];
  const search = `${q} ${number && `#${number.replace(/^#/, '')}`}`;
  const found = catalogue.find(
    { repository, state: result, search, before: query.get('before') ?? '' },
    RUNS_A_PAGE + 1,
  );
  const shown = found.slice(0, RUNS_A_PAGE);
  const names = catalogue.repositories.map(({ name }): [string, string] => [name, name]).sort();
  const older = listUrl({ q, repository: repository?.name ?? '', result, number, before: shown.at(-1)?.runId ?? '' });
  const none =
    q || result || number
      ? 'No run matches.'
      : html`There are none yet. Label an issue <code>agent-fix</code> to start one.`;
  return html`<form class="filters" action="runs" role="search"><label>Search<input name="q" type="search" value="${q}" placeholder="Title, reason or id"></label>
${select('repository', 'Repository', repository?.name ?? '', names)}${select(
  'result',
  'Result',
  result,
  runStateSchema.options.map((state) => [state, labelOf(state)]),
)}
<label>Issue or pull request<input name="number" inputmode="numeric" pattern="#?[0-9]+" value="${number}" placeholder="Its number"></label><button>Find</button></form>
${shown.length > 0 ? html`<table id="runs"><tr><th>Run</th><th class="wide-only">Started</th><th>Result</th><th class="number">Cost</th></tr>${shown.map(runRow)}</table>` : html`<p>${none}</p>`}
${found.length > shown.length && html`<p><a href="${older}">Older runs</a></p>`}`;
}

export function perMergedFix({ totals: { spent, merged, applied } }: RepositoryRuns): string {
  const fixes = merged + applied.length;
  return fixes > 0 ? cost({ ...spent, dollars: spent.dollars / fixes }) : '–';
}

function repositoryTable(repositories: readonly RepositoryRuns[]): Content {
  const rows = repositories
    .toSorted((a, b) => a.name.localeCompare(b.name))
    .map((repository) => {
      const { runs, pulls, merged, spent } = repository.totals;
      return html`<tr><td><a href="${listUrl({ repository: repository.name })}">${repository.name}</a></td><td class="number">${runs.length}</td>
<td class="number short">${merged} of ${pulls.length}</td><td class="number short">${cost(spent)}</td><td class="number short wide-only">${perMergedFix(repository)}</td></tr>`;
    });
  return (
    rows.length > 0 &&
    html`<h2>Repositories</h2><table id="repositories"><tr><th>Repository</th><th class="number">Runs</th><th class="number">Merged</th><th class="number">Spent</th><th class="number wide-only">Per merged fix</th></tr>${rows}</table>`
  );
}

export function listPage(catalogue: Catalogue, query: URLSearchParams): Page {
  return {
    title: 'Runs',
    formTargets: "'self'",
    body: html`<p class="muted"><a href="#repositories">Repositories</a></p><h1>Runs</h1>${runList(catalogue, query)}${repositoryTable(catalogue.repositories)}`,
  };
}
