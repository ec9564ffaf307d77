import type { Cause } from '../../src/domain/diagnosis.ts';
import { branchTo, type EventOf, eventsOf, lastEvent, type TraceEvent } from '../../src/domain/events.ts';
import type { Message } from '../../src/domain/message.ts';
import type { Revision } from '../../src/domain/revision.ts';
import { clip } from '../../src/domain/text.ts';
import { agentAttemptsOf } from '../../src/runs/attempts.ts';
import { pastRuns } from '../../src/runs/run-store.ts';
import { openTrace, type Trace } from '../../src/runs/trace.ts';
import { isResearching, type Start } from './attempt.ts';
import { conversationAt } from './conversation.ts';
import { diagnose } from './diagnosis/diagnose.ts';
import { precedentFor } from './diagnosis/precedent.ts';
import { askAside } from './models/ask.ts';
import type { Model } from './models/model.ts';
import { openingMessages } from './opening.ts';
import { renderPrompt } from './prompts/render.ts';
import { createMemory } from './research/memory.ts';
import type { AgentRun } from './run.ts';

type Checkpoint = EventOf<'checkpoint.saved'>;

interface Directions {
  cause?: Cause | null;
  failure?: string;
  guidance?: string;
  memory?: string;
  /** The files to start from, when they are not the checkpoint's. */
  patch?: string;
  /** What the report has gained since the conversation began. */
  news?: string;
  revision?: Revision;
}

function directionsMessage(directions: Directions): Message {
  const { cause, failure = '', guidance = '', memory = '', patch = '', news = '', revision } = directions;
  const text = renderPrompt('rerun', {
    explanation: cause?.explanation ?? '',
    correction: cause?.correction ?? '',
    failure: clip(failure, 1000),
    guidance: clip(guidance, 16_000),
    memory,
    patch: clip(patch, 12_000),
    news: clip(news, 8000),
    conflicts: revision?.conflicts.join(', ') ?? '',
    title: revision?.request ? revision.title : '',
  });
  return { role: 'user', text: text || 'Go on from here.' };
}

/** The checkpoint that an event's turn began from; for an event before the agent's first turn, that turn's. */
export function checkpointFor(events: readonly TraceEvent[], eventId: string): Checkpoint | undefined {
  const branch = branchTo(events, eventId);
  if (branch.length === 0) return undefined;
  return lastEvent(branch, 'checkpoint.saved') ?? eventsOf(events, 'checkpoint.saved')[0];
}

async function branchFrom(source: Trace, checkpoint: Checkpoint, directions: Directions): Promise<Start> {
  return {
    mode: isResearching(branchTo(source.events, checkpoint.id)) ? 'research' : 'plain',
    messages: [...conversationAt(source.events, checkpoint.id), directionsMessage(directions)],
    state: { patch: directions.patch ?? (await source.readBlob(checkpoint.patch)), toolState: checkpoint.toolState },
    branchedFrom: { runId: source.runId, eventId: checkpoint.id },
  };
}

async function findCause(run: AgentRun, model: Model, source: Trace, objection?: string): Promise<Cause | null> {
  await run.trace.append({ type: 'stage.started', stage: 'diagnose' });
  const diagnosis = await diagnose(source.events, {
    ask: model.interactive
      ? undefined
      : (messages, tools) => askAside(run, { model, purpose: 'diagnosis', messages, tools }),
    objection,
    precedent: await precedentFor(run.services.store, source),
  });
  await run.trace.append({ type: 'diagnosis.finished', diagnosis });
  return diagnosis.cause;
}

/** Branches off this run's last attempt just before the step that doomed it, or returns null when none did. */
export async function correctedStart(run: AgentRun, model: Model): Promise<Start | null> {
  const failure = agentAttemptsOf(run.trace.events).at(-1)?.finished?.reason;
  const cause = await findCause(run, model, run.trace);
  const checkpoint = cause && checkpointFor(run.trace.events, cause.eventId);
  return checkpoint ? branchFrom(run.trace, checkpoint, { cause, failure }) : null;
}

/** What an earlier run had learnt, for a run that cannot use its conversation. */
function lessonsOf({ events }: Trace): string {
  const memory = createMemory({ events });
  memory.restore(lastEvent(events, 'checkpoint.saved')?.toolState.remember ?? []);
  const claims = lastEvent(events, 'cause.explained')?.rootCause.chain.map((claim) => claim.text) ?? [];
  return [memory.index(), ...claims].join('\n').trim();
}

/** Continues an earlier run: from a named event, else from before the step to blame, else from its end. */
export async function rerunStart(
  run: AgentRun,
  model: Model,
  rerun: NonNullable<AgentRun['task']['rerun']>,
): Promise<Start> {
  const { guidance, fromEvent } = rerun;
  const earlier = await openTrace(pastRuns(run.services.store), rerun.runId);
  const { revision, issue = '' } = run.task;
  const earlierTask = lastEvent(earlier.events, 'run.started')?.task;
  const sameBase = earlierTask?.commit === run.task.commit;
  const applies =
    rerun.patch !== undefined && 'tree' in (await run.repository.applyPatch(run.task.commit, rerun.patch));
  const patch = applies ? rerun.patch : undefined;
  // Neither a moved base nor a question suggests that a step of the earlier run was wrong.
  const blameless = revision !== undefined && (revision.request === '' || revision.request.includes('?'));
  const cause = fromEvent === undefined && !blameless ? await findCause(run, model, earlier, guidance) : null;
  const last = agentAttemptsOf(earlier.events).at(-1);
  const failure = last?.finished?.ending === 'proven' ? undefined : last?.finished?.reason;
  const checkpoint = checkpointFor(earlier.events, fromEvent ?? cause?.eventId ?? last?.events.at(-1)?.id ?? '');
  const directions = { cause, failure, guidance, patch, revision };
  if (checkpoint && sameBase) {
    const told = new Set(earlierTask.issue?.split('\n\n'));
    const news = issue.split('\n\n').filter((paragraph) => !told.has(paragraph));
    return branchFrom(earlier, checkpoint, { ...directions, news: news.join('\n\n') });
  }
  const opening = await openingMessages(run, { research: false, withEvidence: true });
  return {
    mode: 'plain',
    messages: [...opening, directionsMessage({ ...directions, memory: lessonsOf(earlier) })],
    state: { patch: patch ?? '', toolState: lastEvent(earlier.events, 'checkpoint.saved')?.toolState ?? {} },
  };
}
