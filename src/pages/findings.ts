import type { Cause } from '../domain/diagnosis.ts';
import type { Proof, ProofRun } from '../domain/proof.ts';
import { describeOutcome, groupRuns, isSetback, meaningOf } from '../domain/proof-phases.ts';
import type { CheckedClaim, RootCause } from '../domain/root-cause.ts';
import type { Task } from '../domain/task.ts';
import { plural } from '../domain/text.ts';
import { type Content, externalLink, type Html, html } from './html.ts';
import { badge, block, bullets, duration, fold } from './parts.ts';

const MOST_TESTS = 300;
type EventLink = (eventId: string) => Html;

export function commitLink({ webUrl }: Task, commit: string): Content {
  return externalLink(webUrl && `${webUrl}/commit/${commit}`, html`<code>${commit.slice(0, 7)}</code>`);
}

function lineLink({ webUrl, commit }: Task, { path, line }: { path: string; line: number }): Content {
  const file = path.toWellFormed().split('/').map(encodeURIComponent).join('/');
  return externalLink(webUrl && `${webUrl}/blob/${commit}/${file}#L${line}`, html`<code>${path}:${line}</code>`);
}

function claim(task: Task, { text, source }: CheckedClaim, eventLink: EventLink): Html {
  if (!source) return html`<li>${text} ${badge('hypothesis')}</li>`;
  const quote = html`${text}<br><q><code>${source.quote}</code></q>`;
  if (source.kind === 'line') return html`<li>${quote} ${lineLink(task, source)}</li>`;
  if (source.kind === 'commit') return html`<li>${quote} ${commitLink(task, source.commit)}</li>`;
  return html`<li>${quote} <span class="muted">observed in ${eventLink(source.eventId)}</span></li>`;
}

export function rootCauseSection(task: Task, cause: RootCause, eventLink: EventLink): Html {
  return html`<h2>Root cause</h2><p>${cause.symptom} ${cause.location && html`The fault is at ${lineLink(task, cause.location)}.`}</p>
<ol class="chain">${cause.chain.map((link) => claim(task, link, eventLink))}</ol><p>${cause.fix}</p>`;
}

export function blameSection(cause: Cause, eventLink: EventLink): Html {
  const quotes = cause.evidence.map(({ eventId, quote }) => html`<q><code>${quote}</code></q> ${eventLink(eventId)}`);
  return html`<h2>Where it went wrong</h2><p>${eventLink(cause.eventId)} ${cause.explanation}</p>${bullets(quotes)}
<p><b>Correction.</b> ${cause.correction}</p>`;
}

function testTable(tests: Proof['tests']): Content {
  if (tests.length === 0) return null;
  const shown = tests.toSorted((a, b) => Number(b.target) - Number(a.target)).slice(0, MOST_TESTS);
  const rows = shown.map(
    ({ name, before, after }) => html`<tr><td>${name}</td><td>${badge(before)}</td><td>${badge(after)}</td></tr>`,
  );
  const rest = tests.length - shown.length;
  return html`<table><tr><th>Test</th><th>Before</th><th>After</th></tr>${rows}</table>
${rest > 0 && html`<p class="muted">${rest} more are in the trace.</p>`}`;
}

function runOutput({ command, exitCode, durationMs, counts, excerpt, output }: ProofRun): Html {
  const tally = Object.entries(counts ?? {}).flatMap(([state, count]) => (count > 0 ? [`${count} ${state}`] : []));
  const telling = excerpt && !output.includes(excerpt) && block(excerpt);
  return html`<p class="muted">${[...tally, `exit status ${exitCode}`, duration(durationMs)].join(', ')}</p>${telling}${block(`$ ${command}\n${output}`)}`;
}

/** What was run and what that shows, in the pull request's words. A run that went against the patch is open. */
function proofLog(runs: readonly ProofRun[]): Content {
  const rows = groupRuns(runs).map((group, index) => {
    const [run] = group;
    const what = html`${meaningOf(run).title}${run.subject && html` (<code>${run.subject}</code>)`}${group.length > 1 && `, ${group.length} times`}.`;
    const summary = html`${what} <span class="${isSetback(run) ? 'bad' : 'muted'}">${describeOutcome(run)}</span>`;
    return fold(`proof-${index}`, summary, group.map(runOutput), isSetback(run));
  });
  return rows.length > 0 && fold('proof', `The log of ${plural(runs.length, 'run')}`, rows, runs.some(isSetback));
}

function behaviourTable({ changedBehaviour = [] }: Proof): Content {
  const rows = changedBehaviour.map(
    ({ input, before, after }) =>
      html`<tr>${[input, before, after].map((cell) => html`<td><code>${cell}</code></td>`)}</tr>`,
  );
  return (
    rows.length > 0 &&
    html`<h3>Other behaviour that changes</h3><table><tr><th>Input</th><th>Before</th><th>After</th></tr>${rows}</table>`
  );
}

export function proofSection(proof: Proof): Html {
  const { verdict, reasons, tests, runs, notChecked, leftOut = [] } = proof;
  return html`<h2>Proof ${badge(verdict)}</h2>${reasons.map((reason) => html`<p>${reason}</p>`)}${testTable(tests)}${proofLog(runs)}${behaviourTable(proof)}
${leftOut.length > 0 && html`<h3>Left out as scratch work, at its author's word</h3>${bullets(leftOut)}`}
${notChecked.length > 0 && html`<h3>Not checked</h3>${bullets(notChecked)}`}`;
}
