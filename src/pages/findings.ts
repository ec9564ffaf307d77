import type { Cause } from '../domain/diagnosis.ts';
import type { Proof } from '../domain/proof.ts';
import type { CheckedClaim, RootCause } from '../domain/root-cause.ts';
import type { Task } from '../domain/task.ts';
import { oneLine, plural } from '../domain/text.ts';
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

export function proofSection(proof: Proof): Html {
  const runs = proof.runs.map(({ phase, command, exitCode, durationMs, counts, output }, index) => {
    const tally = counts && `, ${counts.passed} passed, ${counts.failed} failed`;
    const summary = html`<b>${phase}</b> <code>${oneLine(command, 70)}</code> <span class="muted">exit ${exitCode}${tally}, ${duration(durationMs)}</span>`;
    return fold(`proof-${index}`, summary, block(`$ ${command}\n${output}`));
  });
  return html`<h2>Proof ${badge(proof.verdict)}</h2>${proof.reasons.map((reason) => html`<p>${reason}</p>`)}${testTable(proof.tests)}
${runs.length > 0 && fold('proof', `The log of ${plural(runs.length, 'run')}`, runs)}${proof.notChecked.length > 0 && html`<h3>Not checked</h3>${bullets(proof.notChecked)}`}`;
}
