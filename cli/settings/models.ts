import { z } from 'zod';
import type { Model, Models } from '../../worker/agent/models/model.ts';
import { createOpenAiModel } from '../../worker/agent/models/openai-model.ts';
import { readProxy } from './proxy.ts';
import { readSettings } from './read.ts';

const price = z.coerce.number().nonnegative();
const count = z.coerce.number().int().positive();

const MODEL_SETTINGS = {
  OPENAI_API_KEY: z.string().optional(),
  OPENAI_BASE_URL: z.url({ protocol: /^https?$/ }).optional(),
  AGENT_FIX_MODEL: z.string().default('gpt-5.4'),
  AGENT_FIX_RESEARCH_MODEL: z.string().optional(),
  AGENT_FIX_MODEL_API: z.enum(['chat', 'responses', 'messages']).optional(),
  AGENT_FIX_MODEL_SECONDS: count.default(900),
  AGENT_FIX_CONTEXT_TOKENS: count.optional(),
  AGENT_FIX_OUTPUT_TOKENS: count.optional(),
  AGENT_FIX_TEMPERATURE: z.coerce.number().min(0).max(2).optional(),
  AGENT_FIX_REASONING_EFFORT: z.enum(['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max']).optional(),
  AGENT_FIX_PRICE_INPUT: price.optional(),
  AGENT_FIX_PRICE_CACHED_INPUT: price.optional(),
  AGENT_FIX_PRICE_OUTPUT: price.optional(),
};

/** Returns null when no provider is configured. `name` takes the place of AGENT_FIX_MODEL. */
export function openModels(name?: string, env: NodeJS.ProcessEnv = process.env): Models | null {
  const settings = readSettings(MODEL_SETTINGS, env);
  if (settings.OPENAI_API_KEY === undefined && settings.OPENAI_BASE_URL === undefined) return null;

  function open(modelName: string): Model {
    return createOpenAiModel({
      name: modelName,
      // Local servers want some key, and do not read it.
      apiKey: settings.OPENAI_API_KEY ?? 'none',
      baseUrl: settings.OPENAI_BASE_URL,
      upstream: readProxy(env),
      api: settings.AGENT_FIX_MODEL_API,
      timeoutMs: settings.AGENT_FIX_MODEL_SECONDS * 1000,
      contextTokens: settings.AGENT_FIX_CONTEXT_TOKENS,
      maxOutputTokens: settings.AGENT_FIX_OUTPUT_TOKENS,
      temperature: settings.AGENT_FIX_TEMPERATURE,
      reasoningEffort: settings.AGENT_FIX_REASONING_EFFORT,
      prices: {
        input: settings.AGENT_FIX_PRICE_INPUT,
        cachedInput: settings.AGENT_FIX_PRICE_CACHED_INPUT,
        output: settings.AGENT_FIX_PRICE_OUTPUT,
      },
    });
  }

  const main = open(name ?? settings.AGENT_FIX_MODEL);
  return { main, research: settings.AGENT_FIX_RESEARCH_MODEL ? open(settings.AGENT_FIX_RESEARCH_MODEL) : main };
}
