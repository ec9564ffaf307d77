import { lastEvent, type TraceEvent } from '../../../src/domain/events.ts';
import { scrub } from '../../../src/domain/scrub.ts';
import { oneLine } from '../../../src/domain/text.ts';
import { agentAttemptsOf, attemptsOf, lineageOf, turnsOf } from '../../../src/runs/attempts.ts';
import { withoutNoise } from './noise.ts';

export interface RecordedRun {
  runId: string;
  events: readonly TraceEvent[];
}

/** The first place at which two runs part. An event id is null when that run had already ended. */
export interface Divergence {
  a: { eventId: string | null; observed: string };
  b: { eventId: string | null; observed: string };
}

interface Observation {
  eventId: string;
  observed: string;
}

/** What should come out the same when the same decisions are made on the same code. */
function observe(event: TraceEvent): string | null {
  switch (event.type) {
    case 'reproduction.finished':
      return `${event.reproduction.outcome}: ${event.reproduction.failingTests.toSorted().join(', ')}`;
    case 'tool.called':
      return `${event.tool} ${JSON.stringify(event.input, (_key, value) => (typeof value === 'string' ? scrub(value) : value))}`;
    case 'tool.returned':
      // The proof's own event stands for a submission, whose words quote timings and counts of repeats.
      return event.tool === 'submit' ? null : withoutNoise(event.output);
    case 'proof.finished':
      return `proof: ${event.proof.verdict}`;
    case 'run.finished':
      return `outcome: ${event.result.outcome}\n${event.result.patch.replace(/^index .*\n/gm, '')}`;
    default:
      return null;
  }
}

function observationsOf(events: readonly TraceEvent[]): Observation[] {
  const attempts = attemptsOf(events).flatMap((attempt) => attempt.events);
  const ends = (['reproduction.finished', 'run.finished'] as const).map((type) => lastEvent(events, type) ?? []);
  const inAttempts = attempts.filter(
    (event) => event.type !== 'reproduction.finished' && event.type !== 'run.finished',
  );
  return [ends[0] ?? [], inAttempts, ends[1] ?? []].flat().flatMap((event) => {
    const observed = observe(event);
    return observed === null ? [] : [{ eventId: event.id, observed: scrub(observed) }];
  });
}

function side(own: Observation | undefined, other: Observation | undefined): Divergence['a'] {
  if (!own) return { eventId: null, observed: 'nothing' };
  let same = 0;
  while (same < own.observed.length && own.observed[same] === other?.observed[same]) same++;
  return { eventId: own.eventId, observed: oneLine(own.observed.slice(Math.max(0, same - 60)), 240) };
}

export function firstDivergence(a: readonly TraceEvent[], b: readonly TraceEvent[]): Divergence | null {
  const [first, second] = [observationsOf(a), observationsOf(b)];
  for (let index = 0; index < Math.max(first.length, second.length); index++) {
    const [left, right] = [first[index], second[index]];
    if (left?.observed !== right?.observed) return { a: side(left, right), b: side(right, left) };
  }
  return null;
}

function firstCallOf(events: readonly TraceEvent[]): Observation | undefined {
  const called = turnsOf(events)[0]?.calls[0]?.called;
  return called && { eventId: called.id, observed: observe(called) ?? '' };
}

/** Where `rerun` left `original`, if it is a branch of it. */
function branchPoint(original: RecordedRun, rerun: RecordedRun): Divergence | null {
  const attempt = agentAttemptsOf(rerun.events).find(({ started }) => started.branchedFrom?.runId === original.runId);
  const forkId = attempt?.started.branchedFrom?.eventId;
  const end = agentAttemptsOf(original.events)
    .find(({ events }) => events.some(({ id }) => id === forkId))
    ?.events.at(-1);
  if (!attempt || !end) return null;
  const lineage = lineageOf(original.events, end.id);
  const [left, right] = [
    firstCallOf(lineage.slice(lineage.findIndex(({ id }) => id === forkId))),
    firstCallOf(attempt.events),
  ];
  return { a: side(left, right), b: side(right, left) };
}

export function divergenceOf(a: RecordedRun, b: RecordedRun): Divergence | null {
  if (a.runId === b.runId) return null;
  const reversed = branchPoint(b, a);
  return branchPoint(a, b) ?? (reversed ? { a: reversed.b, b: reversed.a } : firstDivergence(a.events, b.events));
}
