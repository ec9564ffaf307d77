import { lastEvent } from '../../src/domain/events.ts';
import type { Reply } from '../../src/domain/message.ts';
import { clip, plural } from '../../src/domain/text.ts';
import { attemptsOf, turnsOf } from '../../src/runs/attempts.ts';
import { argumentsOf, callTool } from './call-tool.ts';
import type { Checkpoints } from './checkpoints.ts';
import { compact } from './compaction.ts';
import { conversationAt } from './conversation.ts';
import { ask, exhaustedLimit, parametersOf } from './models/ask.ts';
import { type Model, ModelError, type ToolDefinition } from './models/model.ts';
import { estimateTokens } from './models/tokens.ts';
import { renderPrompt } from './prompts/render.ts';
import type { Memory } from './research/memory.ts';
import type { AgentRun } from './run.ts';
import type { Stop, Tool, ToolResult } from './tools/tool.ts';
import { watch } from './watch.ts';

const LONGEST_RESULT = 16_000;
const FULL_SHARE = 0.8;
const MOST_OVERFLOWS = 3;

export interface Agent {
  run: AgentRun;
  model: Model;
  /** What is on offer at this turn. */
  tools(): Tool[];
  memory: Memory;
  checkpoints: Checkpoints;
  /** How many turns the attempt may have had before this conversation stops. */
  turns: number;
}

function definitionOf({ name, description, input, shortForm }: Tool): ToolDefinition {
  return { name, description, parameters: parametersOf(input), shortForm };
}

/** Goes by the provider's last count where that is higher than the estimate. */
function isFull({ run, model }: Agent, tools: ToolDefinition[]): boolean {
  const { events } = run.trace;
  const fresh = events.slice(
    events.findLastIndex(({ type }) => type === 'context.replaced' || type === 'attempt.started'),
  );
  const counted = turnsOf(fresh).at(-1)?.replied.usage.inputTokens ?? 0;
  return (
    Math.max(counted, estimateTokens({ messages: conversationAt(events), tools })) > model.contextTokens * FULL_SHARE
  );
}

/** Asks the model for its next move, compacting as often as it takes. Returns null when that does not help. */
async function decide(agent: Agent): Promise<Reply | null> {
  const { run, model, memory, checkpoints } = agent;
  const tools = agent.tools().map(definitionOf);
  for (let overflows = 0; overflows <= MOST_OVERFLOWS; overflows++) {
    if (overflows > 0 || isFull(agent, tools)) {
      const facts = { changedFiles: await checkpoints.changedFiles(), memory: memory.index() };
      await compact(run, model, conversationAt(run.trace.events), facts);
    }
    await checkpoints.save();
    try {
      return await ask(run, { model, purpose: 'agent', messages: conversationAt(run.trace.events), tools });
    } catch (error) {
      if (!(error instanceof ModelError && error.fault === 'overflow')) throw error;
    }
  }
  return null;
}

/** Runs the calls in order. One that is passed over still gets a result, as the APIs demand. */
async function act({ run, memory, tools }: Agent, reply: Reply): Promise<Stop | undefined> {
  const { trace, signal } = run;
  if (reply.calls.length === 0)
    await trace.append({ type: 'message.added', role: 'user', text: renderPrompt('no-call') });
  let stop: Stop | undefined;
  let editFailed = false;
  for (const call of reply.calls) {
    const identity = { callId: call.id, tool: call.name };
    await trace.append({ type: 'tool.called', ...identity, input: argumentsOf(call) ?? call.arguments });
    const started = performance.now();
    const skipped: boolean = stop !== undefined || (editFailed && call.name === 'submit');
    const result: ToolResult = skipped
      ? { output: `Not run, as ${stop ? 'the work had ended' : 'an edit before it failed'}.` }
      : await callTool(call, tools(), signal);
    await trace.append({
      type: 'tool.returned',
      ...identity,
      output: clip(result.output, LONGEST_RESULT),
      failed: result.failed ?? false,
      details: result.details,
      durationMs: Math.round(performance.now() - started),
    });
    const called = lastEvent(trace.events, 'tool.called');
    if (called) memory.observe({ called, returned: lastEvent(trace.events, 'tool.returned') });
    editFailed ||= call.name === 'edit' && result.failed === true;
    stop ??= result.stop;
  }
  return stop;
}

function limitReached({ run, model, turns }: Agent): Stop | undefined {
  if (model.interactive) return undefined;
  const limit = exhaustedLimit(run);
  if (limit !== null) return { ending: 'limit', reason: `The run reached its limit of ${limit}.` };
  if (turnsOf(attemptsOf(run.trace.events).at(-1)?.events ?? []).length < turns) return undefined;
  return { ending: 'limit', reason: `The attempt used its share of the budget, ${plural(turns, 'model call')}.` };
}

/** Lets the model work until a tool, a limit or a detector stops it. `pending` is a reply that was already paid for. */
export async function converse(agent: Agent, pending?: Reply): Promise<Stop> {
  for (let paidFor = pending; ; paidFor = undefined) {
    const limit = paidFor ? undefined : limitReached(agent);
    if (limit) return limit;
    const reply = paidFor ?? (await decide(agent));
    if (!reply)
      return { ending: 'limit', reason: "The conversation does not fit the model's context, even compacted." };
    const stop = (await act(agent, reply)) ?? (agent.model.interactive ? undefined : await watch(agent.run.trace));
    if (stop) return stop;
  }
}
