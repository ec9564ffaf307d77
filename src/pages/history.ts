import { eventsOf, type TraceEvent } from '../domain/events.ts';
import { type Attempt, attemptsOf } from '../runs/attempts.ts';
import { latestPatch } from '../runs/patch.ts';
import type { RunStore } from '../runs/run-store.ts';
import { usageOf } from '../runs/trace.ts';
import { blameSection } from './findings.ts';
import { type Content, type Html, html } from './html.ts';
import { badge, cost, diff, fold } from './parts.ts';
import { rowOf, timeline } from './timeline.ts';

/** A run as one page shows it: its own, or the earlier one that it continues. Its events are masked. */
export interface ShownRun {
  id: string;
  events: TraceEvent[];
  prefix: string;
}

export function eventLink({ events, prefix }: ShownRun, eventId: string): Html {
  const row = rowOf(events, eventId);
  return html`<a href="#${prefix}${row}">${row}</a>`;
}

async function branch(
  store: RunStore,
  run: ShownRun,
  attempt: Attempt,
  name: string,
  blamed: Set<string>,
): Promise<Html> {
  const { started, events, finished } = attempt;
  const origin =
    started.branchedFrom &&
    `, from ${started.branchedFrom.eventId}${started.branchedFrom.runId === run.id ? '' : ' of the earlier run'}`;
  const patch = await latestPatch(store, run.id, events);
  return html`<section><h3>${name} ${badge(finished?.ending ?? 'unfinished')}
<span class="muted">${started.mode}${origin}, ${cost(usageOf(events))}</span></h3>
${timeline(events, { prefix: run.prefix, blamed })}${patch && fold(run.prefix + started.id, 'Its patch', diff(patch))}</section>`;
}

/** A diagnosis made before this run's first attempt is of the earlier run. */
function blameOf(run: ShownRun, earlier: ShownRun | null): { sections: Content; blamed: Set<string> } {
  const firstAttempt = run.events.findIndex((event) => event.type === 'attempt.started' && event.mode !== 'fixer');
  const causes = eventsOf(run.events, 'diagnosis.finished').flatMap((event) => {
    const ofEarlier = earlier && (firstAttempt < 0 || run.events.indexOf(event) < firstAttempt);
    return event.diagnosis.cause ? [{ cause: event.diagnosis.cause, subject: ofEarlier ? earlier : run }] : [];
  });
  return {
    sections: causes.map(({ cause, subject }) => blameSection(cause, (eventId) => eventLink(subject, eventId))),
    blamed: new Set(causes.map(({ cause, subject }) => subject.prefix + rowOf(subject.events, cause.eventId))),
  };
}

/** The step to blame, and the timeline, in which several attempts stand side by side. */
export async function history(store: RunStore, run: ShownRun, earlier: ShownRun | null): Promise<Html> {
  const { sections, blamed } = blameOf(run, earlier);
  const rows = (events: readonly TraceEvent[]): Html => timeline(events, { prefix: '', blamed, whole: run.events });
  const attempts = attemptsOf(run.events);
  const before = earlier ? attemptsOf(earlier.events) : [];
  const heading = html`${sections}<h2>Timeline</h2>`;
  if (attempts.length === 0 || attempts.length + before.length < 2) return html`${heading}${rows(run.events)}`;
  const branches = await Promise.all([
    ...(earlier
      ? before.map((attempt, index) => branch(store, earlier, attempt, `Earlier run, attempt ${index + 1}`, blamed))
      : []),
    ...attempts.map((attempt, index) => branch(store, run, attempt, `Attempt ${index + 1}`, blamed)),
  ]);
  const inAttempts = new Set(attempts.flatMap((attempt) => attempt.events));
  const fork = run.events.findIndex((event) => inAttempts.has(event));
  const after = run.events.slice(fork).filter((event) => !inAttempts.has(event));
  return html`${heading}${rows(run.events.slice(0, fork))}<div class="branches">${branches}</div>${rows(after)}`;
}
