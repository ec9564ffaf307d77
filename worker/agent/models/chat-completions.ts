import { randomUUID } from 'node:crypto';
import type OpenAI from 'openai';
import { z } from 'zod';
import type { Message } from '../../../src/domain/message.ts';
import { type ApiRequest, type ApiResponse, CACHE_MARK } from './api.ts';
import { parseAnswer } from './faults.ts';

const API = 'chat';

const callSchema = z.looseObject({
  // Some local servers leave the id out, yet refuse a result without one.
  id: z
    .string()
    .nullish()
    .transform((id) => id || `call_${randomUUID()}`),
  function: z.looseObject({
    name: z.string().catch(''),
    arguments: z.preprocess((value) => (typeof value === 'string' ? value : JSON.stringify(value ?? {})), z.string()),
  }),
});

const messageSchema = z.looseObject({
  content: z.union([z.string(), z.array(z.looseObject({ text: z.string().optional() }))]).nullish(),
  tool_calls: z.array(callSchema).nullish(),
});

const answerSchema = z.object({
  choices: z.tuple([z.object({ message: messageSchema, error: z.null().optional() })], z.unknown()),
  usage: z
    .object({
      prompt_tokens: z.number(),
      completion_tokens: z.number(),
      total_tokens: z.number().nullish(),
      prompt_tokens_details: z
        .object({ cached_tokens: z.number().nullish(), cache_write_tokens: z.number().nullish() })
        .nullish(),
    })
    .nullish()
    .catch(null),
});

function toWire(message: Message): OpenAI.ChatCompletionMessageParam {
  if (message.role === 'tool') return { role: 'tool', tool_call_id: message.callId, content: message.text };
  if (message.role === 'user' && message.images?.length) {
    const images = message.images.map((url) => ({ type: 'image_url' as const, image_url: { url } }));
    return { role: 'user', content: [{ type: 'text', text: message.text }, ...images] };
  }
  if (message.role !== 'assistant') return { role: message.role, content: message.text };
  if (message.native?.api === API) return message.native.items[0] as OpenAI.ChatCompletionMessageParam;
  const calls = message.calls.map(({ id, ...call }) => ({ id, type: 'function' as const, function: call }));
  return { role: 'assistant', content: message.text, ...(calls.length > 0 && { tool_calls: calls }) };
}

/** Marks the system prompt, which all runs share, and the end, from which the next turn goes on. */
function withCacheMarks(messages: OpenAI.ChatCompletionMessageParam[]): OpenAI.ChatCompletionMessageParam[] {
  return messages.map((message, index) => {
    if (!message.content || (message.role !== 'system' && index < messages.length - 1)) return message;
    const parts = typeof message.content === 'string' ? [{ type: 'text', text: message.content }] : message.content;
    const content = [...parts.slice(0, -1), { ...parts.at(-1), ...CACHE_MARK }];
    return { ...message, content } as OpenAI.ChatCompletionMessageParam;
  });
}

function send(client: OpenAI, request: ApiRequest): Promise<unknown> {
  const { dialect } = request;
  const messages = request.messages.map(toWire);
  const tools = request.tools.map(({ name, description, parameters }) => ({
    type: 'function' as const,
    function: { name, description, parameters },
  }));
  const body = {
    model: request.model,
    messages: dialect.cacheMarks ? withCacheMarks(messages) : messages,
    ...(tools.length > 0 && { tools }),
    temperature: request.temperature,
    reasoning_effort: dialect.reasoningEffort,
    [dialect.outputLimitName]: request.maxOutputTokens,
  };
  return client.chat.completions.create(body, { signal: request.signal });
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** The message goes back as it came, except for what servers produce but then refuse to read. */
function echoOf(message: z.infer<typeof messageSchema>): unknown {
  const { tool_calls: calls, ...rest } = message;
  if (!calls?.length) return { role: 'assistant', ...rest, content: message.content || '(no reply)' };
  const readable = calls.map((call) =>
    isJson(call.function.arguments) ? call : { ...call, function: { ...call.function, arguments: '{}' } },
  );
  return { role: 'assistant', ...rest, tool_calls: readable };
}

export async function completeChat(client: OpenAI, request: ApiRequest): Promise<ApiResponse> {
  const { choices, usage } = parseAnswer(answerSchema, await send(client, request));
  const { message } = choices[0];
  const { content } = message;
  return {
    reply: {
      text: Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : (content ?? ''),
      calls: (message.tool_calls ?? []).map((call) => ({
        id: call.id,
        name: call.function.name,
        arguments: call.function.arguments,
      })),
      native: { api: API, items: [echoOf(message)] },
    },
    tokens: usage
      ? {
          input: usage.prompt_tokens,
          cachedInput: usage.prompt_tokens_details?.cached_tokens ?? 0,
          cacheWrites: usage.prompt_tokens_details?.cache_write_tokens ?? 0,
          // Gemini counts thinking in the total alone.
          output: Math.max(usage.completion_tokens, (usage.total_tokens ?? 0) - usage.prompt_tokens),
        }
      : undefined,
  };
}
