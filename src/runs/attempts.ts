import { branchTo, type EventOf, lastEvent, stepsOf, type TraceEvent } from '../domain/events.ts';

export interface Attempt {
  started: EventOf<'attempt.started'>;
  /** From `started` on, without what an interrupted worker left half done. */
  events: TraceEvent[];
  finished?: EventOf<'attempt.finished'>;
}

export interface Call {
  called: EventOf<'tool.called'>;
  returned?: EventOf<'tool.returned'>;
}

/** One of the agent's turns: the state that it began from, what the model decided, and what came of it. */
export interface Turn {
  checkpoint: EventOf<'checkpoint.saved'>;
  replied: EventOf<'model.replied'>;
  calls: Call[];
}

export function attemptsOf(events: readonly TraceEvent[]): Attempt[] {
  const attempts: Attempt[] = [];
  for (const event of stepsOf(events)) {
    if (event.type === 'attempt.started') attempts.push({ started: event, events: [] });
    const current = attempts.at(-1);
    if (current && current.events.at(-1)?.type !== 'attempt.finished') current.events.push(event);
  }
  return attempts.map(({ started, events: own }) => ({
    started,
    events: branchTo(own, own.at(-1)?.id ?? started.id),
    finished: lastEvent(own, 'attempt.finished'),
  }));
}

export function agentAttemptsOf(events: readonly TraceEvent[]): Attempt[] {
  return attemptsOf(events).filter((attempt) => attempt.started.mode !== 'fixer');
}

/** The events that an attempt builds on, up to `eventId`: its own, and those of the attempts that it branched from. */
export function lineageOf(events: readonly TraceEvent[], eventId: string): TraceEvent[] {
  const branch = branchTo(events, eventId);
  const start = branch.findLastIndex((event) => event.type === 'attempt.started' && !event.branchedFrom);
  return branch.slice(Math.max(start, 0));
}

export function turnsOf(events: readonly TraceEvent[]): Turn[] {
  const turns: Turn[] = [];
  let checkpoint: Turn['checkpoint'] | undefined;
  for (const event of events) {
    const calls = turns.at(-1)?.calls;
    if (event.type === 'checkpoint.saved') checkpoint = event;
    if (event.type === 'tool.called') calls?.push({ called: event });
    if (event.type === 'model.replied' && event.purpose === 'agent' && checkpoint) {
      turns.push({ checkpoint, replied: event, calls: [] });
    }
    const call = calls?.at(-1);
    if (event.type === 'tool.returned' && call) call.returned = event;
  }
  return turns;
}
