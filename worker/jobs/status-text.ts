import { eventsOf, lastEvent, type TraceEvent } from '../../src/domain/events.ts';
import { inert } from '../../src/domain/markdown.ts';
import { oneLine, plural } from '../../src/domain/text.ts';
import { costOf } from '../../src/domain/usage.ts';
import { STAGE_TITLES } from '../../src/runs/stages.ts';
import { spentIn } from '../../src/runs/trace.ts';
import { paragraphs } from '../report/parts.ts';

export function runPageUrl(publicUrl: string | undefined, runId: string): string | undefined {
  return publicUrl && `${publicUrl}/runs/${runId}`;
}

export function renderProgress(events: readonly TraceEvent[]): string {
  const stages = eventsOf(events, 'stage.started').map(({ stage }) => stage);
  const lines = [...new Set(stages)].map(
    (stage) => `- [${stage === stages.at(-1) ? ' ' : 'x'}] ${STAGE_TITLES[stage]}`,
  );
  const reproduction = lastEvent(events, 'reproduction.finished')?.reproduction.summary;
  const attempts = eventsOf(events, 'attempt.started').length;
  return paragraphs(
    lines.join('\n'),
    reproduction && inert(oneLine(reproduction, 500)),
    attempts > 1 && `This is attempt ${attempts}.`,
    'To cancel, comment `/agent-fix stop`.',
  );
}

export function renderFooter(runId: string, pageUrl: string | undefined, events: readonly TraceEvent[]): string {
  const spent = spentIn(events);
  const run = pageUrl ? `[Run page](${pageUrl})` : `Run \`${runId}\``;
  return `<sub>Spent ${costOf(spent)} on ${plural(spent.modelCalls, 'model call')}. ${run}</sub>`;
}
