import { UsageError } from '../domain/errors.ts';
import { eventsOf, lastEvent, type TraceEvent } from '../domain/events.ts';
import { scrubDeep } from '../domain/scrub.ts';
import { interdiff } from '../runs/interdiff.ts';
import { patchOf } from '../runs/patch.ts';
import type { RunStore } from '../runs/run-store.ts';
import { isUnderWay } from '../runs/state.ts';
import { type RunSummary, summaryOf } from '../runs/summary.ts';
import { spentIn } from '../runs/trace.ts';
import { UnreadableTrace } from '../runs/trace-format.ts';
import type { Origin } from './access.ts';
import { type Page, renderDocument } from './document.ts';
import { commitLink, proofSection, rootCauseSection } from './findings.ts';
import { eventLink, history, type ShownRun } from './history.ts';
import { type Content, externalLink, type Html, html } from './html.ts';
import { outcomePanel } from './outcome.ts';
import { badge, block, clock, cost, diff, duration, facts, fold, moment, pullLink } from './parts.ts';
import { reproductionSection } from './reproduction.ts';

export interface RunView {
  /** On the server, where the page can link to its patch and to other runs. */
  served?: boolean;
  /** What the index knows of a run whose trace is older than notes on publication. */
  pull?: RunSummary['pull'];
}

export function originOf(events: readonly TraceEvent[]): Origin {
  const task = lastEvent(events, 'run.started')?.task;
  const { repository = '', repositoryId, webUrl } = lastEvent(events, 'run.admitted') ?? task ?? {};
  return { repository, repositoryId: repositoryId ?? task?.repositoryId, webUrl, commit: task?.commit };
}

function subjectFacts(events: readonly TraceEvent[], { pull }: RunSummary): Record<string, Content> {
  const { subject, webUrl, request } = lastEvent(events, 'run.admitted') ?? {};
  const link = (number: number | undefined): Content =>
    number === undefined ? undefined : externalLink(`${webUrl}/issues/${number}`, `#${number}`);
  const thread = lastEvent(events, 'run.admitted')?.thread;
  const isIssue = subject?.kind === 'issue';
  const related = [isIssue ? undefined : subject?.number, thread === subject?.number ? undefined : thread];
  const others = related.filter((number) => number !== undefined && number !== pull?.number);
  const pulls = [...others.map(link), pull && pullLink(pull)].filter(Boolean);
  return {
    Issue: isIssue ? link(subject.number) : undefined,
    'Pull request': pulls.length > 0 ? pulls.map((one, index) => [index > 0 && ', ', one]) : undefined,
    'Failed job': subject?.url && externalLink(subject.url, 'Its log'),
    'Asked by': request?.by,
  };
}

function header(events: readonly TraceEvent[], summary: RunSummary): Html {
  const { repository, webUrl } = originOf(events);
  const task = lastEvent(events, 'run.started')?.task;
  const usage = spentIn(events);
  const culprit = lastEvent(events, 'reproduction.finished')?.reproduction.culprit;
  const end = lastEvent(events, 'run.closed') ?? lastEvent(events, 'run.finished') ?? events.at(-1);
  const tokens = usage.inputTokens + usage.outputTokens;
  return html`<p class="muted">${externalLink(webUrl, repository)} ${task && html`at ${commitLink(task, task.commit)}`} · <span class="short">${moment(summary.time)}</span></p>
<h1>${summary.title}</h1>${facts({
    Result: badge(summary.state),
    ...subjectFacts(events, summary),
    Time: isUnderWay(summary.state)
      ? clock(summary.time)
      : duration(Date.parse(end?.time ?? '') - Date.parse(summary.time)),
    Cost: cost(usage),
    'Model calls': usage.modelCalls || undefined,
    Tokens: tokens > 0 ? tokens.toLocaleString('en') : undefined,
    Model: lastEvent(events, 'model.replied')?.model,
    'First bad commit': task && culprit ? commitLink(task, culprit) : undefined,
  })}`;
}

/** The run that this one continues, or why it cannot be shown. Whoever reads this page may read no other repository. */
async function earlierRun(
  store: RunStore,
  runId: string,
  events: readonly TraceEvent[],
): Promise<TraceEvent[] | string> {
  const earlier = await store.read(runId).catch((error: unknown) => {
    if (error instanceof UnreadableTrace) return "The earlier run's trace is damaged, so it is not shown.";
    throw error;
  });
  if (typeof earlier === 'string') return earlier;
  const [own, other] = [originOf(events), originOf(earlier ?? [])];
  const same =
    own.repositoryId && other.repositoryId
      ? own.repositoryId === other.repositoryId
      : own.repository === other.repository;
  return earlier && same ? earlier : 'The earlier run is no longer kept.';
}

/** The patch that the rerun began from, as a diff from the same commit as its own. */
function startingPatch(events: readonly TraceEvent[], earlier: readonly TraceEvent[]): string | undefined {
  const task = lastEvent(events, 'run.started')?.task;
  const sameBase = originOf(earlier).commit === task?.commit;
  return task?.rerun?.patch ?? (sameBase ? lastEvent(earlier, 'run.finished')?.result.patch : undefined);
}

function requestSection(events: readonly TraceEvent[], earlier: Content): Content {
  const task = lastEvent(events, 'run.started')?.task;
  const told = task?.rerun?.guidance || task?.guidance;
  const asked = task?.revision?.request || lastEvent(events, 'run.admitted')?.request?.guidance || told;
  if (!asked && !earlier) return null;
  const reply = lastEvent(events, 'run.finished')?.result.response;
  const replies = [reply?.text, ...(reply?.threads ?? []).map(({ text }) => text)].filter(Boolean);
  return html`<h2>What was asked</h2>${asked && html`<blockquote id="asked">${asked}</blockquote>`}
${told && told !== asked && fold('told', 'With the reviews and comments that it read', block(told))}
${earlier && html`<p id="earlier">${earlier}</p>`}
${replies.length > 0 && html`<h3>Its reply</h3>${replies.map((text) => html`<blockquote>${text}</blockquote>`)}`}`;
}

function patchSection(
  patch: string,
  start: string | undefined,
  { state }: RunSummary,
  proven: boolean,
  download: Content,
): Content {
  const title = proven ? 'Patch' : 'Unproven changes';
  if (!start) return patch && html`<h2>${title} ${download}</h2>${diff(patch)}`;
  const changes = patch && interdiff(start, patch);
  if (changes) {
    return html`<h2>${proven ? 'Changes' : title} since the earlier patch ${download}</h2>${diff(changes)}${fold('patch', 'The whole patch', diff(patch))}`;
  }
  const unchanged = html`<p>This run left the earlier patch as it was.</p>${fold('patch', 'The earlier patch', diff(start))}`;
  return !isUnderWay(state) && html`<h2>No changes</h2>${unchanged}`;
}

/** Secrets are masked here, before anything is cut short, and in `diff` for the patches that lie beside the trace. */
export async function runPage(store: RunStore, runId: string, stored: TraceEvent[], view: RunView = {}): Promise<Page> {
  const events = scrubDeep(stored);
  const run: ShownRun = { id: runId, events, prefix: '' };
  const own = summaryOf(runId, events);
  const summary = { ...own, pull: own.pull ?? view.pull };
  const task = lastEvent(events, 'run.started')?.task;

  const earlierId = summary.continues === runId ? undefined : summary.continues;
  const found = earlierId === undefined ? '' : await earlierRun(store, earlierId, stored);
  const earlier =
    earlierId && typeof found !== 'string' ? { id: earlierId, events: scrubDeep(found), prefix: 'earlier-' } : null;
  const name =
    earlier && (view.served ? html`<a href="${earlier.id}">an earlier run</a>` : html`run <code>${earlier.id}</code>`);
  const continued = earlier
    ? html`It continues ${name}: ${badge(summaryOf(earlier.id, earlier.events).state)}`
    : String(found);

  const result = lastEvent(events, 'run.finished')?.result;
  const proofs = eventsOf(events, 'proof.finished').map((event) => event.proof);
  const proof = proofs.findLast(({ tree }) => tree === result?.tree) ?? proofs.at(-1);
  const cause = eventsOf(events, 'cause.explained').findLast(({ tree }) => tree === proof?.tree)?.rootCause;
  const proven = result?.outcome === 'fixed' || lastEvent(events, 'run.admitted')?.subject.kind === 'verify';
  const start = startingPatch(stored, typeof found === 'string' ? [] : found);
  const download = view.served && html`<a class="muted" href="${runId}.patch">Download</a>`;
  return {
    title: summary.title,
    live: view.served && isUnderWay(summary.state),
    body: [
      header(events, summary),
      outcomePanel(events, summary, originOf(events).webUrl),
      requestSection(events, continued),
      task && cause && rootCauseSection(task, cause, (eventId) => eventLink(run, eventId)),
      patchSection(await patchOf(store, runId, stored), start, summary, proven, download),
      proof && proofSection(proof),
      reproductionSection(events),
      await history(store, run, earlier),
    ],
  };
}

/** A run's page as one self-contained HTML file, without scripts. */
export async function renderRunPage(store: RunStore, runId: string): Promise<string> {
  const events = await store.read(runId);
  if (!events) throw new UsageError(`There is no run ${runId}.`, '`agent-fix runs list` shows the runs that are kept.');
  return renderDocument(await runPage(store, runId, events));
}
