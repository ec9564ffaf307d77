import { UsageError } from '../../src/domain/errors.ts';
import { type EventOf, eventsOf, lastEvent, type TraceEvent } from '../../src/domain/events.ts';
import type { Message, Reply } from '../../src/domain/message.ts';
import { type Attempt, attemptsOf, turnsOf } from '../../src/runs/attempts.ts';
import { writeFullEvidence } from '../observe/evidence/gather.ts';
import { createCheckpoints, type SavedState } from './checkpoints.ts';
import { conversationAt } from './conversation.ts';
import { type Agent, converse } from './loop.ts';
import type { Models } from './models/model.ts';
import { RESEARCH_TURNS, systemMessage } from './opening.ts';
import { renderPrompt } from './prompts/render.ts';
import { createMemory } from './research/memory.ts';
import type { AgentRun } from './run.ts';
import { createToolbox, offeredTools } from './toolbox.ts';
import type { Stop, Tool } from './tools/tool.ts';
import { writeReleaseDiffs } from './updates/study.ts';

/** Where a new attempt begins. */
export interface Start {
  mode: 'plain' | 'research';
  messages: Message[];
  state?: SavedState;
  branchedFrom?: EventOf<'attempt.started'>['branchedFrom'];
}

/** Whether the attempt whose events these are has yet to go from reading to writing. */
export function isResearching(events: readonly TraceEvent[]): boolean {
  const turningPoint = events.findLast(
    (event) => event.type === 'attempt.started' || (event.type === 'context.replaced' && event.reason === 'synthesis'),
  );
  return turningPoint?.type === 'attempt.started' && turningPoint.mode === 'research';
}

async function begin(
  { run: { trace }, checkpoints }: Agent,
  { mode, messages, state, branchedFrom }: Start,
): Promise<undefined> {
  if (state && !(await checkpoints.restore(state))) {
    throw new UsageError(
      "The checkpoint's patch does not apply to its commit, as happens when a bundle masked a part of it.",
      'Give --from an event before the first edit.',
    );
  }
  const parentId = branchedFrom?.runId === trace.runId ? branchedFrom.eventId : undefined;
  await trace.append({ type: 'attempt.started', mode, branchedFrom }, parentId);
  const inherited = branchedFrom ? messages.slice(0, -1) : [];
  if (branchedFrom) await trace.append({ type: 'context.replaced', reason: 'branch', messages: inherited });
  for (const message of messages.slice(inherited.length)) {
    if (message.role === 'system' || message.role === 'user') await trace.append({ type: 'message.added', ...message });
  }
}

/** Goes back to an interrupted attempt's last checkpoint, and returns the reply that had already followed it. */
async function resume({ run: { trace }, checkpoints }: Agent, { events }: Attempt): Promise<Reply | undefined> {
  const checkpoint = lastEvent(events, 'checkpoint.saved');
  if (!checkpoint) throw new Error('An attempt without a checkpoint cannot be resumed');
  await checkpoints.restore({ patch: await trace.readBlob(checkpoint.patch), toolState: checkpoint.toolState });
  const replied = turnsOf(events).find((turn) => turn.checkpoint === checkpoint)?.replied;
  await trace.append({ type: 'run.resumed' }, (replied ?? checkpoint).id);
  return replied?.reply;
}

/** The writer gets the task and the memory, and none of the researcher's dead ends. */
async function handOver({ run: { trace }, memory }: Agent): Promise<void> {
  const conversation = conversationAt(trace.events);
  const [, task] = conversation;
  const text = [task?.text, renderPrompt('synthesis', { memory: memory.recall(conversation) })].join('\n\n');
  const requests = eventsOf(trace.events, 'run.started').flatMap((event) => event.task.rerun?.guidance ?? []);
  const images = task?.role === 'user' ? task.images : undefined;
  const messages: Message[] = [systemMessage(false), { role: 'user', text: [text, ...requests].join('\n\n'), images }];
  await trace.append({ type: 'context.replaced', reason: 'synthesis', messages });
}

async function work(agent: Agent, researcher: Agent['model'], pending: Reply | undefined): Promise<Stop> {
  if (!isResearching(attemptsOf(agent.run.trace.events).at(-1)?.events ?? [])) return converse(agent, pending);
  const turns = Math.min(RESEARCH_TURNS, Math.ceil(agent.turns / 2));
  const stop = await converse({ ...agent, model: researcher, turns }, pending);
  if (stop.ending !== 'researched' && stop.ending !== 'limit') return stop;
  await handOver(agent);
  return converse(agent);
}

/** Runs one attempt in a workspace of its own, or finishes one that was interrupted. */
export async function runAttempt(run: AgentRun, models: Models, start: Start | Attempt, turns: number): Promise<void> {
  const { trace } = run;
  const workspace = await run.environment.open();
  const memory = createMemory(trace);
  const researching = (): boolean => isResearching(attemptsOf(trace.events).at(-1)?.events ?? []);
  const toolbox = createToolbox({ run, model: models.main, workspace, memory, isResearching: researching });
  const everyTool: Tool[] = Object.values(toolbox).flat();

  const tools = (): Tool[] => (models.main.interactive ? everyTool : offeredTools(toolbox, run, researching()));

  try {
    await writeFullEvidence(workspace.sandbox, run.fullEvidence);
    await writeReleaseDiffs(run, workspace.sandbox);
    const checkpoints = createCheckpoints(run, workspace, everyTool);
    const agent: Agent = { run, model: models.main, tools, memory, checkpoints, turns };
    const pending = await ('started' in start ? resume(agent, start) : begin(agent, start));
    const { ending, reason } = await work(agent, models.research, pending);
    await checkpoints.save();
    await trace.append({ type: 'attempt.finished', ending: ending === 'researched' ? 'gave_up' : ending, reason });
  } finally {
    await Promise.allSettled(everyTool.map((tool) => tool.close?.()));
    await workspace.close();
  }
}
