import type OpenAI from 'openai';
import { z } from 'zod';
import type { Message } from '../../../src/domain/message.ts';
import type { ApiRequest, ApiResponse } from './api.ts';
import { parseAnswer } from './faults.ts';

type InputItem = OpenAI.Responses.ResponseInputItem;

const API = 'responses';

const callSchema = z.object({
  type: z.literal('function_call'),
  call_id: z.string(),
  name: z.string(),
  arguments: z.string(),
});
const textSchema = z.object({
  type: z.literal('message'),
  content: z.array(z.object({ text: z.string().optional() })),
});

const answerSchema = z.object({
  error: z.null().optional(),
  output: z.array(z.looseObject({ type: z.string() })),
  usage: z
    .object({
      input_tokens: z.number(),
      output_tokens: z.number(),
      input_tokens_details: z
        .object({ cached_tokens: z.number().nullish(), cache_write_tokens: z.number().nullish() })
        .nullish(),
    })
    .nullish()
    .catch(null),
});

function toWire(message: Message): InputItem[] {
  if (message.role === 'tool') return [{ type: 'function_call_output', call_id: message.callId, output: message.text }];
  if (message.role === 'user' && message.images?.length) {
    const images = message.images.map((url) => ({ type: 'input_image', image_url: url, detail: 'auto' }) as const);
    return [{ role: 'user', content: [{ type: 'input_text', text: message.text }, ...images] }];
  }
  if (message.role !== 'assistant') return [{ role: message.role, content: message.text }];
  if (message.native?.api === API) return message.native.items as InputItem[];
  const calls = message.calls.map(({ id, ...call }): InputItem => ({ type: 'function_call', call_id: id, ...call }));
  return message.text ? [{ role: 'assistant', content: message.text }, ...calls] : calls;
}

export async function createResponse(client: OpenAI, request: ApiRequest): Promise<ApiResponse> {
  const { encryptedReasoning, reasoningEffort } = request.dialect;
  const answer = await client.responses.create(
    {
      model: request.model,
      input: request.messages.flatMap(toWire),
      tools: request.tools.map(({ name, description, parameters }) => ({
        type: 'function',
        name,
        description,
        parameters,
        strict: false,
      })),
      // The provider keeps none of the user's code, so its reasoning has to travel with the conversation.
      store: false,
      include: encryptedReasoning ? ['reasoning.encrypted_content'] : undefined,
      max_output_tokens: request.maxOutputTokens,
      temperature: request.temperature,
      reasoning: reasoningEffort ? { effort: reasoningEffort } : undefined,
    },
    { signal: request.signal },
  );
  const { output, usage } = parseAnswer(answerSchema, answer);
  const parts = output.flatMap((item) => textSchema.safeParse(item).data?.content ?? []);
  const calls = output.flatMap((item) => callSchema.safeParse(item).data ?? []);
  // A reply that was cut off ends in reasoning, which the API refuses without the item that it led to.
  const items = output.slice(0, output.findLastIndex((item) => item.type !== 'reasoning') + 1);
  return {
    reply: {
      text: parts.map((part) => part.text ?? '').join(''),
      calls: calls.map((call) => ({ id: call.call_id, name: call.name, arguments: call.arguments })),
      native: { api: API, items },
    },
    tokens: usage
      ? {
          input: usage.input_tokens,
          cachedInput: usage.input_tokens_details?.cached_tokens ?? 0,
          cacheWrites: usage.input_tokens_details?.cache_write_tokens ?? 0,
          output: usage.output_tokens,
        }
      : undefined,
  };
}
