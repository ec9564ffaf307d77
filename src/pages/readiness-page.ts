import type { JobReadiness } from '../domain/readiness.ts';
import { scrubDeep } from '../domain/scrub.ts';
import { plural } from '../domain/text.ts';
import type { ReadinessRecord } from '../queue/readiness.ts';
import type { Page } from './document.ts';
import { type Html, html } from './html.ts';
import { badge, block, bullets, duration, fold, moment } from './parts.ts';

const ASK = html`comment <code>/agent-fix ci</code> on any issue`;

function jobRow(
  { workflow, job, commit, outcome, reason, differences, output, durationMs }: JobReadiness,
  index: number,
): Html {
  return html`<tr><td><b>${job}</b> <span class="muted">${workflow} at <code>${commit.slice(0, 7)}</code>, ${duration(durationMs)}</span><br>${reason}
${output && outcome !== 'green' && fold(`output-${index}`, 'Its output', block(output))}
${differences.length > 0 && fold(`differences-${index}`, `${plural(differences.length, 'difference')} from CI`, bullets(differences))}</td><td>${badge(outcome)}</td></tr>`;
}

/** Which of a repository's jobs run here as they do in CI. Only their failures can be repaired. */
export function readinessSection(checked: ReadinessRecord | null): Html {
  if (!checked) return html`<p>Its jobs have not been tried here yet. To try them, ${ASK}.</p>`;
  const { jobs, checkedAt } = scrubDeep(checked);
  const when = html`<span class="muted">Tried on ${moment(checkedAt)}; to try again, ${ASK}.</span>`;
  if (jobs.length === 0) return html`<p>No Linux test or lint job was found. ${when}</p>`;
  const replayed = jobs.filter(({ outcome }) => outcome !== 'unreplayable').length;
  return html`<p><b>${replayed} of ${plural(jobs.length, 'job')}</b> can be replayed here. ${when}</p>
<table id="jobs"><tr><th>Job</th><th>Here</th></tr>${jobs.map(jobRow)}</table>`;
}

export function readinessPage(repository: string, checked: ReadinessRecord | null): Page {
  return {
    title: `CI of ${repository}`,
    body: html`<p class="muted">${repository}</p><h1>Which jobs replay</h1>${readinessSection(checked)}`,
  };
}
