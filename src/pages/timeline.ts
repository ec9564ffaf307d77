import type { EventOf, TraceEvent } from '../domain/events.ts';
import { oneLine } from '../domain/text.ts';
import { STAGE_TITLES } from '../runs/stages.ts';
import { type Content, externalLink, type Html, html } from './html.ts';
import { badge, block, bullets, duration, fold } from './parts.ts';

export interface TimelineOptions {
  /** Keeps the ids of another run's events apart from this run's. */
  prefix: string;
  blamed: ReadonlySet<string>;
  /** The whole trace, when only a part of it is shown. */
  whole?: readonly TraceEvent[];
}

function toolCall(id: string, called: EventOf<'tool.called'>, returned?: EventOf<'tool.returned'>): Html {
  const fields = Object.entries(typeof called.input === 'object' ? (called.input ?? {}) : { input: called.input });
  const texts = fields.map(([name, value]) => [name, typeof value === 'string' ? value : JSON.stringify(value)]);
  const gist = texts.map(([, text]) => text).join(' ');
  const summary = html`<b>${called.tool}</b> <code>${oneLine(gist, 70)}</code> ${returned?.failed && badge('failed')}
<span class="muted short">${returned ? duration(returned.durationMs) : 'no result yet'}</span>`;
  const input = gist.length > 70 && block(texts.map(([name, text]) => `${name}: ${text}`).join('\n'));
  // What the debugger saw at a stop is the point of the call, so it is shown unasked.
  const isStop = called.tool === 'debug' && returned?.failed === false;
  return fold(id, summary, html`${input}${block(returned?.output ?? '')}`, isStop);
}

const DEEDS = { opened: 'Opened pull request', revised: 'Added a commit to', applied: 'Applied the patch to' };
const FATES = { open: 'reopened', merged: 'merged', closed: 'closed without a merge' };

/** A try that ended with no word of a fault ended with its worker. */
function describeClaim(claim: TraceEvent, whole: readonly TraceEvent[]): string {
  const earlier = whole
    .slice(0, whole.indexOf(claim))
    .filter(({ type }) => type === 'run.claimed' || type === 'run.interrupted');
  const tries = earlier.filter(({ type }) => type === 'run.claimed').length + 1;
  if (tries === 1) return 'A worker took the job.';
  if (earlier.at(-1)?.type === 'run.interrupted') return `Trying again after that fault (try ${tries}).`;
  return `Its worker stopped without a word, and the job was taken up again (try ${tries}).`;
}

function describe(id: string, event: TraceEvent, whole: readonly TraceEvent[]): Content {
  switch (event.type) {
    case 'run.admitted':
      return event.request
        ? `Queued at the request of ${event.request.by}.`
        : `Queued because ${event.update ? 'its target branch moved' : 'CI failed'}.`;
    case 'run.claimed':
      return describeClaim(event, whole);
    case 'run.interrupted': {
      const line = html`<span class="badge warn">fault</span> ${oneLine(event.reason, 90)}`;
      return event.reason.length > 90 ? fold(id, line, block(event.reason)) : line;
    }
    case 'stage.progressed':
      return html`<span class="muted">${event.text}</span>`;
    case 'run.published':
      return html`${DEEDS[event.deed]} ${externalLink(event.url, `#${event.number}`)}.`;
    case 'run.closed':
      return html`<b>${event.headline}.</b>`;
    case 'pull.changed':
      return html`The pull request was ${FATES[event.fate]} on <span class="short">${event.time.slice(0, 10)}</span>.`;
    case 'run.resumed':
      return 'The attempt went on from its last checkpoint.';
    case 'stage.started':
      return html`<span class="muted">${STAGE_TITLES[event.stage]}</span>`;
    case 'setup.finished':
      return fold(
        id,
        event.cached ? 'Set up from the cache' : 'Set up',
        block(event.plan.steps.map((step) => step.run).join('\n')),
      );
    case 'reproduction.finished':
      return event.reproduction.summary;
    case 'message.added':
      return (
        event.role === 'user' && fold(id, html`<span class="muted">Message to the model</span>`, block(event.text))
      );
    case 'model.replied':
      return event.purpose === 'agent' && event.reply.text.trim() !== '' && html`<p>${event.reply.text}</p>`;
    case 'tool.called': {
      const next = whole
        .slice(whole.indexOf(event) + 1)
        .find((later) => later.type === 'tool.returned' || later.type === 'tool.called');
      return toolCall(id, event, next?.type === 'tool.returned' ? next : undefined);
    }
    case 'context.replaced':
      return html`<span class="muted">The conversation started again (${event.reason})</span>`;
    case 'finding.detected':
      return html`${badge(event.action)} ${event.finding.detail}`;
    case 'proof.finished':
      return fold(
        id,
        html`${event.proof.challenged ? 'Challenge' : 'Proof'} ${badge(event.proof.verdict)}`,
        bullets(event.proof.reasons),
      );
    case 'attempt.finished':
      return event.ending !== 'proven' && html`${badge(event.ending)} ${event.reason}`;
    default:
      return null;
  }
}

/** The event under whose row `eventId` is shown: a tool's result and a reply without words belong to the call. */
export function rowOf(events: readonly TraceEvent[], eventId: string): string {
  const index = events.findIndex(({ id }) => id === eventId);
  const event = events[index];
  const isCall = ({ type }: TraceEvent): boolean => type === 'tool.called';
  if (event?.type === 'tool.returned') return events.slice(0, index).findLast(isCall)?.id ?? eventId;
  const silent = event?.type === 'checkpoint.saved' || (event?.type === 'model.replied' && !event.reply.text.trim());
  return (silent && events.slice(index).find(isCall)?.id) || eventId;
}

export function timeline(events: readonly TraceEvent[], { prefix, blamed, whole = events }: TimelineOptions): Html {
  const rows = events.map((event) => {
    const id = prefix + event.id;
    const content = describe(id, event, whole);
    const isBlamed = blamed.has(id);
    if (!content && !isBlamed) return null;
    return html`<li id="${id}" class="${isBlamed && 'blamed'}"><a class="muted" href="#${id}" title="${event.time}">${event.id}</a>
<div>${isBlamed && badge('blamed')}${content}</div></li>`;
  });
  return html`<ol class="timeline">${rows}</ol>`;
}
