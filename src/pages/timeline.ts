import type { EventOf, Stage, TraceEvent } from '../domain/events.ts';
import { oneLine } from '../domain/text.ts';
import { type Content, type Html, html } from './html.ts';
import { badge, block, bullets, duration, fold } from './parts.ts';

const STAGES: Record<Stage, string> = {
  setup: 'Set up the project',
  reproduce: 'Run the check',
  control: 'Running the job at the last green commit',
  'setup-agent': 'Repairing the environment',
  evidence: 'Gather evidence',
  bisect: 'Bisect',
  fixers: "Try the project's own fixers",
  agent: 'Start the agent',
  proof: 'Prove the patch',
  diagnose: 'Diagnose the earlier attempt',
};

export interface TimelineOptions {
  /** Keeps the ids of another run's events apart from this run's. */
  prefix: string;
  blamed: ReadonlySet<string>;
}

function toolCall(id: string, called: EventOf<'tool.called'>, returned?: EventOf<'tool.returned'>): Html {
  const fields = Object.entries(typeof called.input === 'object' ? (called.input ?? {}) : { input: called.input });
  const texts = fields.map(([name, value]) => [name, typeof value === 'string' ? value : JSON.stringify(value)]);
  const gist = texts.map(([, text]) => text).join(' ');
  const summary = html`<b>${called.tool}</b> <code>${oneLine(gist, 70)}</code> ${returned?.failed && badge('failed')}
<span class="muted short">${returned ? duration(returned.durationMs) : 'under way'}</span>`;
  const input = gist.length > 70 && block(texts.map(([name, text]) => `${name}: ${text}`).join('\n'));
  // What the debugger saw at a stop is the point of the call, so it is shown unasked.
  const isStop = called.tool === 'debug' && returned?.failed === false;
  return fold(id, summary, html`${input}${block(returned?.output ?? '')}`, isStop);
}

function describe(id: string, event: TraceEvent, following: readonly TraceEvent[]): Content {
  switch (event.type) {
    case 'run.resumed':
      return 'Another worker took the run over.';
    case 'stage.started':
      return html`<span class="muted">${STAGES[event.stage]}</span>`;
    case 'setup.finished':
      return fold(
        id,
        event.cached ? 'Set up from the cache' : 'Set up',
        block(event.plan.steps.map((step) => step.run).join('\n')),
      );
    case 'reproduction.finished':
      return fold(id, event.reproduction.summary, block(event.reproduction.evidence));
    case 'message.added':
      return (
        event.role === 'user' && fold(id, html`<span class="muted">Message to the model</span>`, block(event.text))
      );
    case 'model.replied':
      return event.purpose === 'agent' && event.reply.text.trim() !== '' && html`<p>${event.reply.text}</p>`;
    case 'tool.called': {
      const next = following.find((later) => later.type === 'tool.returned' || later.type === 'tool.called');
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

export function timeline(events: readonly TraceEvent[], { prefix, blamed }: TimelineOptions): Html {
  const rows = events.map((event, index) => {
    const id = prefix + event.id;
    const content = describe(id, event, event.type === 'tool.called' ? events.slice(index + 1) : []);
    const isBlamed = blamed.has(id);
    if (!content && !isBlamed) return null;
    return html`<li id="${id}" class="${isBlamed && 'blamed'}"><a class="muted" href="#${id}" title="${event.time}">${event.id}</a>
<div>${isBlamed && badge('blamed')}${content}</div></li>`;
  });
  return html`<ol class="timeline">${rows}</ol>`;
}
