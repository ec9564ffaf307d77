import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { Limits } from '../../../src/domain/config.ts';
import { eventsOf, type Purpose } from '../../../src/domain/events.ts';
import type { Message, Reply } from '../../../src/domain/message.ts';
import { plural } from '../../../src/domain/text.ts';
import { type Trace, usageOf } from '../../../src/runs/trace.ts';
import { type Model, ModelError, type ToolDefinition } from './model.ts';

/** The part of a run that pays for model calls. */
export interface Account {
  trace: Trace;
  limits: Limits;
  signal?: AbortSignal;
}

export interface Question {
  model: Model;
  purpose: Purpose;
  messages: Message[];
  tools: ToolDefinition[];
}

/** A run that ends after waiting this share of its time for one answer was stopped by the server, not by its limit. */
const HUNG_SHARE = 0.2;
const NO_REPLY: Reply = { text: '', calls: [] };

/** Names the limit that allows no further model call, if one does. */
export function exhaustedLimit({ trace, limits }: Account): string | null {
  const usage = usageOf(trace.events);
  if (usage.modelCalls >= limits.steps) return plural(limits.steps, 'model call');
  if (usage.inputTokens + usage.outputTokens >= limits.tokens) return plural(limits.tokens, 'token');
  if (usage.dollars >= limits.dollars) return `$${limits.dollars.toFixed(2)}`;
  return null;
}

/** Makes one model call and records it. */
export async function ask(account: Account, { model, purpose, messages, tools }: Question): Promise<Reply> {
  const { trace, limits, signal } = account;
  const started = performance.now();
  const { reply, usage } = await model.complete({ messages, tools, purpose, signal }).catch((error: unknown) => {
    const seconds = (performance.now() - started) / 1000;
    if (!signal?.aborted || model.interactive || seconds < limits.minutes * 60 * HUNG_SHARE) throw error;
    throw new ModelError(
      'unavailable',
      `The model's server gave no answer in ${plural(Math.round(seconds), 'second')}.`,
    );
  });
  await trace.append({
    type: 'model.replied',
    purpose,
    model: model.name,
    prompt: purpose === 'agent' ? undefined : messages,
    reply,
    usage,
    durationMs: Math.round(performance.now() - started),
  });
  return reply;
}

/** A call beside the agent's. A resumed run is not charged for it twice, and a spent budget gives an empty reply. */
export async function askAside(account: Account, question: Question): Promise<Reply> {
  const answered = eventsOf(account.trace.events, 'model.replied').find((event) =>
    isDeepStrictEqual(event.prompt, question.messages),
  );
  if (answered) return answered.reply;
  return exhaustedLimit(account) === null ? ask(account, question) : NO_REPLY;
}

/** The JSON schema of a tool's input, without the keywords that only cost tokens. */
export function parametersOf(input: z.ZodType): Record<string, unknown> {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(input, {
    io: 'input',
    override: ({ jsonSchema }) => {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return schema;
}
