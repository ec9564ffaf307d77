import type OpenAI from 'openai';
import { z } from 'zod';
import type { Message } from '../../../src/domain/message.ts';
import { type ApiRequest, type ApiResponse, CACHE_MARK } from './api.ts';
import { parseAnswer } from './faults.ts';

const API = 'messages';
/** This API insists on a limit. */
const DEFAULT_OUTPUT_TOKENS = 16_000;
const NO_REPLY = { type: 'text', text: '(no reply)' };

const callSchema = z.object({ type: z.literal('tool_use'), id: z.string(), name: z.string(), input: z.unknown() });
const textSchema = z.object({ type: z.literal('text'), text: z.string() });
const count = z
  .number()
  .nullish()
  .transform((tokens) => tokens ?? 0);
const answerSchema = z.object({
  content: z.array(z.looseObject({ type: z.string() })),
  usage: z.object({
    input_tokens: count,
    output_tokens: count,
    cache_read_input_tokens: count,
    cache_creation_input_tokens: count,
  }),
});

interface Turn {
  role: 'user' | 'assistant';
  content: object[];
}

function imageBlock(dataUrl: string): object {
  const [, mediaType, data] = /^data:([^;,]+);base64,(.*)$/s.exec(dataUrl) ?? [];
  return { type: 'image', source: { type: 'base64', media_type: mediaType, data } };
}

function inputOf(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return {};
  }
}

function blocksOf(message: Message): object[] {
  if (message.role === 'tool') return [{ type: 'tool_result', tool_use_id: message.callId, content: message.text }];
  const text = message.text ? [{ type: 'text', text: message.text }] : [];
  if (message.role === 'system') return text;
  if (message.role === 'user') return [...text, ...(message.images ?? []).map(imageBlock)];
  const calls = message.calls.map((call) => ({
    type: 'tool_use',
    id: call.id,
    name: call.name,
    input: inputOf(call.arguments),
  }));
  const blocks = message.native?.api === API ? (message.native.items as object[]) : [...text, ...calls];
  return blocks.length > 0 ? blocks : [NO_REPLY];
}

/** All the results of one reply's calls have to come in one turn. */
function turnsOf(messages: readonly Message[]): Turn[] {
  const turns: Turn[] = [];
  for (const message of messages.filter(({ role }) => role !== 'system')) {
    const role = message.role === 'assistant' ? 'assistant' : 'user';
    const last = turns.at(-1);
    if (last?.role === role) last.content.push(...blocksOf(message));
    else turns.push({ role, content: [...blocksOf(message)] });
  }
  return turns;
}

/** Anthropic's own format. Its OpenAI-compatible one caches nothing, so every turn would pay the full price. */
export async function createMessage(client: OpenAI, request: ApiRequest): Promise<ApiResponse> {
  const system = request.messages.filter(({ role }) => role === 'system').flatMap(blocksOf);
  const turns = turnsOf(request.messages);
  for (const blocks of request.dialect.cacheMarks ? [system, turns.at(-1)?.content ?? []] : []) {
    if (blocks.length > 0) blocks.push({ ...blocks.pop(), ...CACHE_MARK });
  }
  const tools = request.tools.map(({ name, description, parameters }) => ({
    name,
    description,
    input_schema: parameters,
  }));
  const answer = await client.post('/messages', {
    body: {
      model: request.model,
      ...(system.length > 0 && { system }),
      messages: turns,
      ...(tools.length > 0 && { tools }),
      max_tokens: request.maxOutputTokens ?? DEFAULT_OUTPUT_TOKENS,
      temperature: request.temperature,
    },
    headers: { authorization: null, 'x-api-key': client.apiKey, 'anthropic-version': '2023-06-01' },
    signal: request.signal,
  });
  const { content, usage } = parseAnswer(answerSchema, answer);
  const calls = content.flatMap((block) => callSchema.safeParse(block).data ?? []);
  return {
    reply: {
      text: content.map((block) => textSchema.safeParse(block).data?.text ?? '').join(''),
      calls: calls.map(({ id, name, input }) => ({ id, name, arguments: JSON.stringify(input ?? {}) })),
      native: { api: API, items: content },
    },
    tokens: {
      input: usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens,
      cachedInput: usage.cache_read_input_tokens,
      cacheWrites: usage.cache_creation_input_tokens,
      output: usage.output_tokens,
    },
  };
}
