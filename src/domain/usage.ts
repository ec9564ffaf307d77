import { z } from 'zod';

export const usageSchema = z.object({
  modelCalls: z.number(),
  inputTokens: z.number(),
  /** The part of `inputTokens` that the provider served from its cache. */
  cachedInputTokens: z.number(),
  outputTokens: z.number(),
  dollars: z.number(),
  /** Calls to a model whose prices are not known, which `dollars` leaves out. */
  unpricedCalls: z.number().optional(),
});
export type Usage = z.infer<typeof usageSchema>;

export const NO_USAGE: Usage = { modelCalls: 0, inputTokens: 0, cachedInputTokens: 0, outputTokens: 0, dollars: 0 };

export function addUsage(a: Usage, b: Usage): Usage {
  const unpricedCalls = (a.unpricedCalls ?? 0) + (b.unpricedCalls ?? 0);
  return {
    modelCalls: a.modelCalls + b.modelCalls,
    inputTokens: a.inputTokens + b.inputTokens,
    cachedInputTokens: a.cachedInputTokens + b.cachedInputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    dollars: a.dollars + b.dollars,
    ...(unpricedCalls > 0 && { unpricedCalls }),
  };
}

/** As in "$0.25", "at least $0.25" or "an unknown amount". */
export function costOf({ dollars, unpricedCalls }: Pick<Usage, 'dollars' | 'unpricedCalls'>): string {
  if (!unpricedCalls) return `$${dollars.toFixed(2)}`;
  return dollars > 0 ? `at least $${dollars.toFixed(2)}` : 'an unknown amount';
}
