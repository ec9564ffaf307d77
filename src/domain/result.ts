import { z } from 'zod';
import { verdictSchema } from './proof.ts';
import { responseSchema } from './revision.ts';
import { usageSchema } from './usage.ts';

export const outcomeSchema = z.enum([
  'fixed',
  'not_fixed',
  'not_reproduced',
  'flaky',
  'infrastructure',
  'setup_failed',
  'needs_info',
  'answered',
  'cancelled',
]);
export type Outcome = z.infer<typeof outcomeSchema>;

export const repairResultSchema = z.object({
  runId: z.string(),
  outcome: outcomeSchema,
  verdict: verdictSchema.nullable(),
  /** A git diff from the task's commit. Unproven work is kept here too; only `fixed` may be published. */
  patch: z.string(),
  /** The tree that the proof ran on. */
  tree: z.string().nullable(),
  /** One plain line, for the pull request and its commit. */
  title: z.string(),
  /** Why the run ended and what to do next, in Markdown that is safe to post. */
  summary: z.string(),
  /** The pull request's body, or the evidence when there is none, in Markdown that is safe to post. */
  report: z.string(),
  response: responseSchema.optional(),
  usage: usageSchema,
});
export type RepairResult = z.infer<typeof repairResultSchema>;
