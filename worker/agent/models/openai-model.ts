import { setTimeout as sleep } from 'node:timers/promises';
import type { Usage } from '../../../src/domain/usage.ts';
import type { ApiResponse, ModelApi, SamplingOptions } from './api.ts';
import { completeChat } from './chat-completions.ts';
import { createClient, type Endpoint } from './client.ts';
import { classify, retryAfterMs } from './faults.ts';
import type { Model, ModelRequest, ModelResponse } from './model.ts';
import { createResponse } from './responses.ts';
import { estimateTokens } from './tokens.ts';

const APIS = { chat: completeChat, responses: createResponse } satisfies Record<string, ModelApi>;
const RETRY_DELAYS_MS = [1000, 2000, 5000, 15_000, 30_000];
const LONGEST_WAIT_MS = 60_000;
const SMALLEST_OUTPUT_TOKENS = 256;
/** Code has more tokens to the character than the estimate assumes. */
const ESTIMATE_MARGIN = 1.4;

/** Dollars for a million tokens. */
export interface Prices {
  input: number;
  cachedInput: number;
  output: number;
}

export interface OpenAiModelOptions extends Endpoint, SamplingOptions {
  name: string;
  api: keyof typeof APIS;
  contextTokens: number;
  prices: Prices;
  retryDelaysMs?: readonly number[];
}

function usageOf({ reply, tokens }: ApiResponse, request: ModelRequest, prices: Prices): Usage {
  const { input, cachedInput, output } = tokens ?? {
    input: estimateTokens(request),
    cachedInput: 0,
    output: estimateTokens({ messages: [{ role: 'assistant', ...reply }], tools: [] }),
  };
  const dollars =
    ((input - cachedInput) * prices.input + cachedInput * prices.cachedInput + output * prices.output) / 1e6;
  return { modelCalls: 1, inputTokens: input, cachedInputTokens: cachedInput, outputTokens: output, dollars };
}

/** Servers refuse a request whose input and output limit do not fit the window together. */
function outputLimit(
  { maxOutputTokens, contextTokens }: OpenAiModelOptions,
  request: ModelRequest,
): number | undefined {
  if (maxOutputTokens === undefined) return undefined;
  const room = Math.floor(contextTokens - estimateTokens(request) * ESTIMATE_MARGIN);
  return Math.min(maxOutputTokens, Math.max(room, SMALLEST_OUTPUT_TOKENS));
}

/** The SDK never takes its listener off a signal, and a run's signal outlives many requests. */
async function withOwnSignal<Result>(
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  outer?.throwIfAborted();
  const own = new AbortController();
  const abort = (): void => own.abort();
  outer?.addEventListener('abort', abort);
  return work(own.signal).finally(() => outer?.removeEventListener('abort', abort));
}

/** A model on OpenAI or on any server that speaks one of its two APIs. */
export function createOpenAiModel(options: OpenAiModelOptions): Model {
  const { name, contextTokens, temperature, reasoningEffort, retryDelaysMs = RETRY_DELAYS_MS } = options;
  const client = createClient(options);

  async function complete(request: ModelRequest): Promise<ModelResponse> {
    const maxOutputTokens = outputLimit(options, request);
    for (let failures = 0; ; failures++) {
      try {
        const response = await withOwnSignal(request.signal, (signal) =>
          APIS[options.api](client, { ...request, model: name, maxOutputTokens, temperature, reasoningEffort, signal }),
        );
        return { reply: response.reply, usage: usageOf(response, request, options.prices) };
      } catch (error) {
        request.signal?.throwIfAborted();
        const fault = classify(error);
        const delay = retryDelaysMs[failures];
        if (fault.fault !== 'unavailable' || delay === undefined) throw fault;
        const wait = Math.min(Math.max(delay, retryAfterMs(error)), LONGEST_WAIT_MS);
        await sleep(wait, undefined, { signal: request.signal }).catch(() => request.signal?.throwIfAborted());
      }
    }
  }

  return { name, contextTokens, complete };
}
