import { UsageError } from '../domain/errors.ts';
import { eventsOf, lastEvent, type TraceEvent } from '../domain/events.ts';
import type { Task } from '../domain/task.ts';
import { type Attempt, attemptsOf } from '../runs/attempts.ts';
import type { RunStore } from '../runs/run-store.ts';
import { usageOf } from '../runs/trace.ts';
import { type Page, renderDocument } from './document.ts';
import { blameSection, commitLink, proofSection, rootCauseSection } from './findings.ts';
import { type Content, externalLink, type Html, html } from './html.ts';
import { badge, diff, dollars, duration, facts, fold, moment, stateOf, titleOf } from './parts.ts';
import { rowOf, timeline } from './timeline.ts';

/** A run as one page shows it: its own, or the earlier one that it continues. */
interface ShownRun {
  id: string;
  events: TraceEvent[];
  prefix: string;
}

const EARLIER = 'earlier-';

function eventLink({ events, prefix }: ShownRun, eventId: string): Html {
  const row = rowOf(events, eventId);
  return html`<a href="#${prefix}${row}">${row}</a>`;
}

/** Unproven work lives in blobs: the last that was tried or saved. */
async function latestPatch(store: RunStore, runId: string, events: readonly TraceEvent[]): Promise<string> {
  const holder = events.findLast((event) => event.type === 'proof.finished' || event.type === 'checkpoint.saved');
  return (holder && (await store.readBlob(runId, holder.patch))) ?? '';
}

function header(task: Task, events: TraceEvent[]): Html {
  const [first = 0, last = 0] = [events[0], events.at(-1)].map((event) => Date.parse(event?.time ?? ''));
  const usage = usageOf(events);
  const result = lastEvent(events, 'run.finished')?.result;
  const culprit = lastEvent(events, 'reproduction.finished')?.reproduction.culprit;
  // The summary is Markdown, whose escapes would be noise here.
  const ending = result && result.outcome !== 'fixed' && html`<p>${result.summary.replace(/\\([^\w\s])/g, '$1')}</p>`;
  return html`<p class="muted">${externalLink(task.webUrl, task.repository)} at ${commitLink(task, task.commit)} · ${moment(new Date(first))}</p>
<h1>${titleOf(events)}</h1>${facts({
    Result: badge(stateOf(events)),
    Time: duration(last - first),
    Cost: dollars(usage.dollars),
    'Model calls': usage.modelCalls,
    Tokens: (usage.inputTokens + usage.outputTokens).toLocaleString('en'),
    Model: lastEvent(events, 'model.replied')?.model,
    'First bad commit': culprit ? commitLink(task, culprit) : undefined,
  })}${ending}`;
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
<span class="muted">${started.mode}${origin}, ${dollars(usageOf(events).dollars)}</span></h3>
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

async function history(store: RunStore, run: ShownRun, earlier: ShownRun | null, blamed: Set<string>): Promise<Html> {
  const attempts = attemptsOf(run.events);
  const before = earlier ? attemptsOf(earlier.events) : [];
  if (attempts.length + before.length < 2)
    return html`<h2>Timeline</h2>${timeline(run.events, { prefix: '', blamed })}`;
  const inAttempts = new Set(attempts.flatMap((attempt) => attempt.events));
  const branches = await Promise.all([
    ...(earlier
      ? before.map((attempt, index) => branch(store, earlier, attempt, `Earlier run, attempt ${index + 1}`, blamed))
      : []),
    ...attempts.map((attempt, index) => branch(store, run, attempt, `Attempt ${index + 1}`, blamed)),
  ]);
  const shared = run.events.filter((event) => !inAttempts.has(event));
  return html`<h2>Timeline</h2>${timeline(shared, { prefix: '', blamed })}<div class="branches">${branches}</div>`;
}

export async function runPage(store: RunStore, runId: string, events: TraceEvent[]): Promise<Page> {
  const task = lastEvent(events, 'run.started')?.task;
  if (!task) return { title: 'Waiting', body: html`<h1>This run has not started yet</h1>` };
  const run = { id: runId, events, prefix: '' };
  const earlierEvents = task.rerun && (await store.read(task.rerun.runId));
  const earlier = task.rerun && earlierEvents ? { id: task.rerun.runId, events: earlierEvents, prefix: EARLIER } : null;
  const result = lastEvent(events, 'run.finished')?.result;
  const proofs = eventsOf(events, 'proof.finished').map((event) => event.proof);
  const proof = proofs.findLast(({ tree }) => tree === result?.tree) ?? proofs.at(-1);
  const cause = eventsOf(events, 'cause.explained').findLast(({ tree }) => tree === proof?.tree)?.rootCause;
  const patch = result?.patch ?? (await latestPatch(store, runId, events));
  const { sections, blamed } = blameOf(run, earlier);
  return {
    title: titleOf(events),
    body: [
      header(task, events),
      cause && rootCauseSection(task, cause, (eventId) => eventLink(run, eventId)),
      patch && html`<h2>${result?.outcome === 'fixed' ? 'Patch' : 'Unproven changes'}</h2>${diff(patch)}`,
      proof && proofSection(proof),
      sections,
      await history(store, run, earlier, blamed),
    ],
  };
}

/** A run's page as one self-contained HTML file, without scripts. */
export async function renderRunPage(store: RunStore, runId: string): Promise<string> {
  const events = await store.read(runId);
  if (!events) throw new UsageError(`There is no run ${runId}.`, '`agent-fix runs list` shows the runs that are kept.');
  return renderDocument(await runPage(store, runId, events));
}
