import { stringify } from 'yaml';
import { lastEvent, type TraceEvent } from '../domain/events.ts';
import type { Reproduction } from '../domain/reproduction.ts';
import { plural } from '../domain/text.ts';
import { type Content, html } from './html.ts';
import { block, bullets, fold } from './parts.ts';

function driftTable({ drift }: Reproduction): Content {
  if (!drift) return null;
  const rows = drift.changes.map(
    ({ name, from, to }) =>
      html`<tr><td><code>${name}</code></td><td>${from ?? 'absent'}</td><td>${to ?? 'absent'}</td></tr>`,
  );
  return html`<p>The code that was green fails with newer dependencies.</p>
${rows.length > 0 && html`<table><tr><th>Dependency</th><th>On ${drift.greenAt.slice(0, 10)}</th><th>On ${drift.redAt.slice(0, 10)}</th></tr>${rows}</table>`}`;
}

function recipeFold({ recipe }: Reproduction): Content {
  const added = Object.entries(recipe ?? {}).filter(([, value]) => Object.keys(value ?? {}).length > 0);
  const settings = block(stringify({ setup: Object.fromEntries(added) }));
  return added.length > 0 && fold('recipe', 'What a model added to the set-up to make the job run here', settings);
}

/** What was seen before any patch, and how far that can stand for CI. */
export function reproductionSection(events: readonly TraceEvent[]): Content {
  const reproduction = lastEvent(events, 'reproduction.finished')?.reproduction;
  if (!reproduction) return null;
  const plan = lastEvent(events, 'setup.finished')?.plan;
  const skipped = plan?.skipped.map(({ step, reason }) => `Skipped ${step}: ${reason}`) ?? [];
  const differences = [...new Set([...(reproduction.differences ?? plan?.differences ?? []), ...skipped])];
  const { summary, evidence, setAside = [] } = reproduction;
  return html`<h2>Before the patch</h2><p>${summary}</p>${driftTable(reproduction)}${evidence && fold('evidence', 'The evidence', block(evidence))}
${setAside.length > 0 && fold('set-aside', `Set aside: ${plural(setAside.length, 'test')} failing here but not in CI`, bullets(setAside))}
${recipeFold(reproduction)}${differences.length > 0 && fold('differences', `${plural(differences.length, 'difference')} from CI`, bullets(differences))}`;
}
