import type OpenAI from 'openai';
import type { Message } from '../../../src/domain/message.ts';
import { createMessage } from './anthropic-messages.ts';
import type { ApiRequest, ApiResponse, Dialect, ModelApi } from './api.ts';
import { completeChat } from './chat-completions.ts';
import { adaptDialect } from './dialect.ts';
import { failedGeneration, isUnexplainedRefusal, overflow, refusesSignedReasoning } from './faults.ts';
import { createResponse } from './responses.ts';
import { estimateTokens } from './tokens.ts';

const APIS: Record<Dialect['api'], ModelApi> = {
  chat: completeChat,
  responses: createResponse,
  messages: createMessage,
};
/** No model's window is too small for a conversation shorter than this. */
const SHORT_CONVERSATION_TOKENS = 2000;
const MOST_CORRECTIONS = 6;

export type Exchange = (request: Omit<ApiRequest, 'dialect'>) => Promise<ApiResponse>;

function withoutImages(message: Message): Message {
  if (message.role !== 'user' || !message.images?.length) return message;
  return {
    role: 'user',
    text: `${message.text}\n\n[The attached images are left out: this model does not take them.]`,
  };
}

function withoutNativeForm(message: Message): Message {
  return message.role === 'assistant' ? { ...message, native: undefined } : message;
}

/** Sends requests in the form that the server accepts, and remembers what its refusals taught. */
export function createExchange(client: OpenAI, first: Dialect): Exchange {
  let learned = first;

  /** Servers word an overflow in many ways. If the same request passes once it is short, length was the fault. */
  async function passesWhenShort(request: ApiRequest): Promise<boolean> {
    if (estimateTokens({ messages: request.messages, tools: [] }) < SHORT_CONVERSATION_TOKENS) return false;
    const short: ApiRequest = { ...request, messages: [{ role: 'user', text: 'Reply with OK.' }], maxOutputTokens: 16 };
    return APIS[request.dialect.api](client, short).then(
      () => true,
      () => false,
    );
  }

  async function exchange(given: Omit<ApiRequest, 'dialect'>, corrections = 0): Promise<ApiResponse> {
    const dialect = learned;
    const messages = dialect.images ? given.messages : given.messages.map(withoutImages);
    const request: ApiRequest = { ...given, messages, dialect };
    try {
      return await APIS[dialect.api](client, request);
    } catch (error) {
      const malformed = failedGeneration(error);
      if (malformed !== null) return { reply: { text: malformed, calls: [] } };
      const sentImages = messages.some((message) => message.role === 'user' && message.images?.length);
      const adapted = adaptDialect(dialect, error, sentImages);
      if (adapted && corrections < MOST_CORRECTIONS) {
        learned = adapted;
        return exchange(given, corrections + 1);
      }
      // A rerun may continue a conversation that was signed under another key, prompt or list of tools.
      if (refusesSignedReasoning(error) && messages.some((message) => message.role === 'assistant' && message.native)) {
        return exchange({ ...given, messages: given.messages.map(withoutNativeForm) }, corrections);
      }
      throw isUnexplainedRefusal(error) && (await passesWhenShort(request)) ? overflow(error) : error;
    }
  }

  return exchange;
}
