import { z } from 'zod';
import { driftSchema } from './drift.ts';
import { recipeSchema } from './recipe.ts';
import { failureKindSchema } from './triage.ts';

export const reproductionSchema = z.object({
  outcome: z.enum(['reproduced', 'not_reproduced', 'flaky', 'setup_failed']),
  /** One or two sentences for a person, with the counts. */
  summary: z.string(),
  kind: failureKindSchema,
  command: z.string(),
  failingTests: z.array(z.string()),
  repeats: z.object({ runs: z.number().int(), failures: z.number().int() }),
  /** Raw output with the commands that produced it, at most 8,000 characters. */
  evidence: z.string(),
  /** The first bad commit, where a bisection found it. */
  culprit: z.string().nullable(),
  /** Each way in which the run here differed from CI's. */
  differences: z.array(z.string()).optional(),
  /** The tests that fail here and are no part of CI's failure. */
  setAside: z.array(z.string()).optional(),
  /** Set when the code that was green fails with newer dependencies. */
  drift: driftSchema.optional(),
  /** What the set-up agent added to the job, in this run or an earlier one. */
  recipe: recipeSchema.optional(),
});
export type Reproduction = z.infer<typeof reproductionSchema>;
