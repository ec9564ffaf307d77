import type { Diagnosis } from '../../../src/domain/diagnosis.ts';
import { lastEvent, type TraceEvent } from '../../../src/domain/events.ts';
import { clip } from '../../../src/domain/text.ts';
import { agentAttemptsOf, lineageOf, type Turn, turnsOf } from '../../../src/runs/attempts.ts';
import { type Ask, attribute, type Transcript } from './attribute.ts';
import { detect } from './detect.ts';

export interface DiagnosisOptions {
  /** Left out, only the detectors run. */
  ask?: Ask;
  /** What reviewers said against a run that had succeeded. */
  objection?: string;
  /** A similar past incident, in a few lines. */
  precedent?: string;
}

/** Text as the model wrote it, so that a quote need not reproduce JSON's escapes. */
function plain(input: unknown): string {
  if (typeof input !== 'object' || input === null) return String(input);
  return Object.entries(input)
    .map(([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`)
    .join('\n');
}

function stepOf({ replied, calls }: Turn): Transcript['steps'][number] {
  const decisions = calls.map(({ called }) => `${called.tool}\n${plain(called.input)}`);
  return {
    id: replied.id,
    decision: [replied.reply.text, ...decisions].filter(Boolean).join('\n'),
    result: calls.map(({ returned }) => returned?.output ?? '').join('\n'),
  };
}

function goalOf(events: readonly TraceEvent[]): string {
  const issue = lastEvent(events, 'run.started')?.task.issue;
  const reproduction = lastEvent(events, 'reproduction.finished')?.reproduction;
  if (issue !== undefined) return `Fix this bug, with a regression test:\n${clip(issue, 4000)}`;
  return `Fix the cause of this failure:\n${clip(reproduction?.evidence ?? '', 4000)}`;
}

/** Says what went wrong in a run. It looks for a step to blame only where the last attempt failed or was rejected. */
export async function diagnose(
  events: readonly TraceEvent[],
  { ask, objection, precedent }: DiagnosisOptions,
): Promise<Diagnosis> {
  const findings = detect(events);
  const attempt = agentAttemptsOf(events).at(-1);
  const end = attempt?.events.at(-1);
  if (!ask || !attempt || !end || (attempt.finished?.ending === 'proven' && !objection))
    return { findings, cause: null };
  const turns = turnsOf(lineageOf(events, end.id));
  const leads = findings.flatMap(({ eventId, detail }) => {
    const turn = turns.find(
      ({ replied, calls }) => replied.id === eventId || calls.some(({ called }) => called.id === eventId),
    );
    return turn ? [`Step ${turn.replied.id}: ${detail}`] : [];
  });
  const transcript: Transcript = {
    goal: goalOf(events),
    failure: objection
      ? `Its reviewers objected:\n${clip(objection, 4000)}`
      : (attempt.finished?.reason ?? 'It was cut short.'),
    hints: [...leads.slice(0, 5), precedent ?? ''].join('\n').trim(),
    steps: turns.map(stepOf),
  };
  return { findings, cause: await attribute(transcript, ask) };
}
