import { codeSpan } from '../../src/domain/markdown.ts';
import type { CheckedClaim, RootCause } from '../../src/domain/root-cause.ts';
import type { Task } from '../../src/domain/task.ts';
import { oneLine } from '../../src/domain/text.ts';
import type { Location } from '../../src/domain/triage.ts';
import { paragraphs, prose, section } from './parts.ts';

function encodeSegment(segment: string): string {
  return encodeURIComponent(segment).replaceAll('(', '%28').replaceAll(')', '%29');
}

function lineLink({ webUrl, commit }: Task, { path, line }: Location): string {
  const label = codeSpan(`${path}:${line}`);
  return webUrl
    ? `[${label}](${webUrl}/blob/${commit}/${path.split('/').map(encodeSegment).join('/')}#L${line})`
    : label;
}

export function commitLink({ webUrl }: Task, commit: string): string {
  return webUrl ? `[${codeSpan(commit.slice(0, 10))}](${webUrl}/commit/${commit})` : codeSpan(commit);
}

function placeOf(task: Task, source: NonNullable<CheckedClaim['source']>): string {
  if (source.kind === 'line') return `At ${lineLink(task, source)}`;
  return source.kind === 'commit'
    ? `In ${commitLink(task, source.commit)}`
    : `Observed in this run (${source.eventId})`;
}

function renderClaim(task: Task, { text, source }: CheckedClaim, index: number): string {
  if (!source) return `${index + 1}. _Hypothesis:_ ${prose(text)}`;
  return `${index + 1}. ${prose(text)}\n   ${placeOf(task, source)}: ${codeSpan(oneLine(source.quote, 240))}`;
}

/** `culprit` is what a bisection found, and outranks the commit that the agent names. */
export function renderRootCause(task: Task, cause: RootCause, culprit: string | null): string {
  const what = [cause.bugKind, cause.component]
    .filter(Boolean)
    .map((part) => prose(part))
    .join(' in ');
  const where = [what, cause.location && lineLink(task, cause.location)].filter(Boolean).join(', at ');
  const introduced = culprit ?? cause.introducedBy;
  return section(
    'Root cause',
    paragraphs(
      cause.symptom && `**Symptom:** ${prose(cause.symptom)}`,
      where && `**Cause:** ${where}`,
      cause.chain.map((claim, index) => renderClaim(task, claim, index)).join('\n'),
      introduced && `**Introduced by:** ${commitLink(task, introduced)}${culprit ? ', found by bisection' : ''}`,
      cause.fix && `**Why this fix:** ${prose(cause.fix)}`,
    ),
  );
}
