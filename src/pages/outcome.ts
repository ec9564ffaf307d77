import { eventsOf, lastEvent, type TraceEvent } from '../domain/events.ts';
import { oneLine } from '../domain/text.ts';
import { STAGE_TITLES } from '../runs/stages.ts';
import type { RunState } from '../runs/state.ts';
import type { RunSummary } from '../runs/summary.ts';
import { type Content, type Html, html } from './html.ts';
import { markdown } from './markdown.ts';
import { block, clock, duration, fold, toneOf } from './parts.ts';

const STOP = html`To cancel, comment <code>/agent-fix stop</code>.`;

function activityOf(event: TraceEvent | undefined): string {
  switch (event?.type) {
    case 'stage.progressed':
      return event.text;
    case 'tool.called':
      return `${event.tool} ${Object.values(event.input ?? {})
        .filter((value) => typeof value === 'string')
        .join(' ')}`;
    case 'checkpoint.saved':
      return 'Waiting for the model';
    default:
      return '';
  }
}

/** The stages of the present try with their times, and what the last one is doing. */
function progress(events: readonly TraceEvent[]): Html {
  const sinceClaim = events.slice(
    Math.max(
      0,
      events.findLastIndex(({ type }) => type === 'run.claimed'),
    ),
  );
  const finished = lastEvent(events, 'run.finished');
  const steps = eventsOf(sinceClaim, 'stage.started').map(({ stage, time }) => ({ title: STAGE_TITLES[stage], time }));
  if (finished) steps.push({ title: 'Tell GitHub', time: finished.time });
  if (steps.length === 0) steps.push({ title: 'Fetch the repository', time: sinceClaim[0]?.time ?? '' });
  const activity = oneLine(activityOf(events.at(-1)), 200);
  const rows = steps.map(({ title, time }, index) => {
    const end = steps[index + 1]?.time;
    if (end) return html`<li>${title} <span class="muted">${duration(Date.parse(end) - Date.parse(time))}</span></li>`;
    return html`<li aria-current="step"><b>${title}</b> <span class="muted">${clock(time)}</span>${activity && html`<br><code>${activity}</code>`}</li>`;
  });
  return html`<ol class="stages">${rows}</ol><p class="muted">Last heard from ${clock(events.at(-1)?.time ?? '')} ago.</p>`;
}

/** The comment's own words. Where the page has a patch and a proof to show, only its opening is unfolded. */
function ending(events: readonly TraceEvent[], state: RunState, webUrl: string | undefined): Content {
  const closed = lastEvent(events, 'run.closed');
  const result = lastEvent(events, 'run.finished')?.result;
  const options = { webUrl, open: state === 'setup_failed' };
  if (!closed) return result && markdown(result.outcome === 'fixed' ? result.summary : result.report, options);
  const said = closed.headed
    ? closed.text
    : `**${closed.headline}.** ${/^[`#>|<-]/.test(closed.text) ? '\n\n' : ''}${closed.text}`;
  const [opening = '', ...rest] = said.split('\n\n');
  if (rest.length === 0 || !['fixed', 'withheld', 'checked'].includes(closed.kind)) return markdown(said, options);
  return [markdown(opening, options), fold('comment', 'The rest of the comment', markdown(rest.join('\n\n'), options))];
}

function contentOf(events: readonly TraceEvent[], state: RunState, webUrl: string | undefined): Content {
  const latest = events.at(-1);
  if (state === 'queued') return html`<p><b>Waiting for a worker</b> for ${clock(latest?.time ?? '')}. ${STOP}</p>`;
  if (state === 'running') return progress(events);
  if (state === 'unfinished') {
    return html`<p><b>The run never finished.</b> Its process ended, or it was stopped, without a word in its trace. Start it again.</p>`;
  }
  if (latest?.type !== 'run.interrupted') return ending(events, state, webUrl);
  return state === 'retrying'
    ? html`<p><b>The run met a fault ${clock(latest.time)} ago, and will be tried again.</b> ${STOP}</p>${block(latest.reason)}`
    : [ending(events, state, webUrl), html`<p>The first try at saying so on GitHub failed:</p>${block(latest.reason)}`];
}

/** Where the run stands or how it ended, with the reason and the next step. */
export function outcomePanel(
  events: readonly TraceEvent[],
  { state, pull }: RunSummary,
  webUrl: string | undefined,
): Html {
  const since =
    pull &&
    pull.fate !== 'open' &&
    html`<p class="muted">#${pull.number} has since been ${pull.fate}. The run ended with these words:</p>`;
  return html`<section id="outcome" class="panel" data-tone="${toneOf(state)}">${since}${contentOf(events, state, webUrl)}</section>`;
}
