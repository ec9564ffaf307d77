import { z } from 'zod';

export const usageSchema = z.object({
  modelCalls: z.number(),
  inputTokens: z.number(),
  /** The part of `inputTokens` that the provider served from its cache. */
  cachedInputTokens: z.number(),
  outputTokens: z.number(),
  dollars: z.number(),
});
export type Usage = z.infer<typeof usageSchema>;

export const NO_USAGE: Usage = { modelCalls: 0, inputTokens: 0, cachedInputTokens: 0, outputTokens: 0, dollars: 0 };

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    modelCalls: a.modelCalls + b.modelCalls,
    inputTokens: a.inputTokens + b.inputTokens,
    cachedInputTokens: a.cachedInputTokens + b.cachedInputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    dollars: a.dollars + b.dollars,
  };
}
