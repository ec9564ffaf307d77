import { setTimeout as sleep } from 'node:timers/promises';
import type { Usage } from '../../../src/domain/usage.ts';
import type { ApiResponse, SamplingOptions } from './api.ts';
import { contextTokensOf, type Prices, priceOf } from './catalogue.ts';
import { createClient, type Endpoint } from './client.ts';
import { type DialectSettings, firstDialect } from './dialect.ts';
import { createExchange } from './exchange.ts';
import { classify, retryAfterMs } from './faults.ts';
import type { Model, ModelRequest, ModelResponse } from './model.ts';
import { estimateTokens } from './tokens.ts';

const ASSUMED_CONTEXT_TOKENS = 128_000;
const RETRY_DELAYS_MS = [1000, 2000, 5000, 15_000, 30_000];
const LONGEST_WAIT_MS = 60_000;
const SMALLEST_OUTPUT_TOKENS = 256;
/** Code has more tokens to the character than the estimate assumes. */
const ESTIMATE_MARGIN = 1.4;

export interface OpenAiModelOptions extends Endpoint, SamplingOptions, DialectSettings {
  /** These two go before the catalogue. */
  contextTokens?: number;
  prices?: Partial<Prices>;
  retryDelaysMs?: readonly number[];
}

function usageOf({ reply, tokens: counted }: ApiResponse, request: ModelRequest, options: OpenAiModelOptions): Usage {
  const tokens = counted ?? {
    input: estimateTokens(request),
    cachedInput: 0,
    output: estimateTokens({ messages: [{ role: 'assistant', ...reply }], tools: [] }),
  };
  const dollars = priceOf(options, tokens, options.prices);
  return {
    modelCalls: 1,
    inputTokens: tokens.input,
    cachedInputTokens: tokens.cachedInput,
    outputTokens: tokens.output,
    ...(dollars === null ? { dollars: 0, unpricedCalls: 1 } : { dollars }),
  };
}

/** Servers refuse a request whose input and output limit do not fit the window together. */
function outputLimit(
  maxOutputTokens: number | undefined,
  contextTokens: number,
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

/** A model on OpenAI, on Anthropic, or on any server that speaks one of their APIs. */
export function createOpenAiModel(options: OpenAiModelOptions): Model {
  const { name, temperature, timeoutMs, retryDelaysMs = RETRY_DELAYS_MS } = options;
  const contextTokens = options.contextTokens ?? contextTokensOf(options) ?? ASSUMED_CONTEXT_TOKENS;
  const exchange = createExchange(createClient(options), firstDialect(options));

  async function complete(request: ModelRequest): Promise<ModelResponse> {
    const maxOutputTokens = outputLimit(options.maxOutputTokens, contextTokens, request);
    const giveUpAt = performance.now() + timeoutMs;
    for (let failures = 0; ; failures++) {
      try {
        const response = await withOwnSignal(request.signal, (signal) =>
          exchange({ ...request, model: name, maxOutputTokens, temperature, signal }),
        );
        return { reply: response.reply, usage: usageOf(response, request, options) };
      } catch (error) {
        request.signal?.throwIfAborted();
        const fault = classify(error);
        const delay = retryDelaysMs[failures];
        if (fault.fault !== 'unavailable' || delay === undefined || performance.now() + delay > giveUpAt) throw fault;
        const wait = Math.min(Math.max(delay, retryAfterMs(error)), LONGEST_WAIT_MS);
        await sleep(wait, undefined, { signal: request.signal }).catch(() => request.signal?.throwIfAborted());
      }
    }
  }

  return { name, contextTokens, complete };
}
