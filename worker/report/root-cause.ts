import { codeSpan } from '../../src/domain/markdown.ts';
import type { CheckedClaim, RootCause } from '../../src/domain/root-cause.ts';
import type { Task } from '../../src/domain/task.ts';
import { listSome, oneLine } from '../../src/domain/text.ts';
import type { Location } from '../../src/domain/triage.ts';
import type { DependencyMove } from '../code/dependencies/moves.ts';
import type { FileChange } from '../code/git/repository.ts';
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
  return source.kind === 'commit' ? `In ${commitLink(task, source.commit)}` : 'Observed';
}

function renderClaim(task: Task, { text, source }: CheckedClaim, index: number): string {
  if (!source) return `${index + 1}. _Hypothesis:_ ${prose(text)}`;
  return `${index + 1}. ${prose(text)}\n   ${placeOf(task, source)}: ${codeSpan(oneLine(source.quote, 240))}`;
}

/** The versions come from the manifests and lockfiles, whatever the write-up says. */
export function renderUpdate(moves: readonly DependencyMove[]): string {
  const named = moves.some(({ direct }) => direct) ? moves.filter(({ direct }) => direct) : moves;
  const listed = named.map(({ name, from, to }) => `${codeSpan(name)} from ${codeSpan(from)} to ${codeSpan(to)}`);
  return listed.length > 0 ? `The failing change updates ${listSome(listed, 4)}.` : '';
}

function asSentence(text: string): string {
  return text.trim().replace(/[^.!?]$/, '$&.');
}

/** `culprit` is what a bisection found, and outranks the commit that the agent names. */
export function renderRootCause(given: Task, cause: RootCause, culprit: string | null, update = ''): string {
  const task = { ...given, commit: cause.citedAt ?? given.commit };
  const place = cause.location
    ? `at ${lineLink(task, cause.location)}`
    : cause.component && `in ${prose(cause.component)}`;
  const introduced = culprit ?? cause.introducedBy;
  const origin = [
    place && `The fault is ${place}${cause.bugKind && ` (${prose(cause.bugKind)})`}.`,
    introduced && `It came with ${commitLink(task, introduced)}${culprit ? ', found by bisection' : ''}.`,
  ];
  return section(
    'Root cause',
    paragraphs(
      [update, prose(asSentence(cause.symptom)), ...origin].filter(Boolean).join(' '),
      cause.chain.map((claim, index) => renderClaim(task, claim, index)).join('\n'),
    ),
  );
}

export function listChanges(changes: readonly FileChange[]): string {
  return listSome(changes.map((change) => `${codeSpan(change.path)} (+${change.addedLines} −${change.removedLines})`));
}

export function renderChange({ fix }: RootCause, changes: readonly FileChange[]): string {
  return section('The fix', paragraphs(prose(fix), changes.length > 0 && `It changes ${listChanges(changes)}.`));
}
