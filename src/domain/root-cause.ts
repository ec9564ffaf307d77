import { z } from 'zod';

/** A link of the causal chain, as the agent states it. */
export const claimSchema = z.object({
  text: z.string(),
  /** `path:line`, a commit id, or an event id. */
  cite: z.string().optional(),
  /** Words that occur at the cited place. */
  quote: z.string().optional(),
});
export type Claim = z.infer<typeof claimSchema>;

/** A claim after the harness looked for its quote. Without `source` it is a hypothesis. */
const checkedClaimSchema = z.object({
  text: z.string(),
  source: z
    .discriminatedUnion('kind', [
      z.object({ kind: z.literal('line'), path: z.string(), line: z.number().int(), quote: z.string() }),
      z.object({ kind: z.literal('commit'), commit: z.string(), quote: z.string() }),
      z.object({ kind: z.literal('event'), eventId: z.string(), quote: z.string() }),
    ])
    .optional(),
});
export type CheckedClaim = z.infer<typeof checkedClaimSchema>;

export const rootCauseSchema = z.object({
  title: z.string(),
  symptom: z.string(),
  component: z.string(),
  bugKind: z.string(),
  /** In the base commit. Absent when the agent named a place that does not exist. */
  location: z.object({ path: z.string(), line: z.number().int() }).optional(),
  chain: z.array(checkedClaimSchema),
  /** Why this fix is the right one. */
  fix: z.string(),
  introducedBy: z.string().optional(),
  /** The commit whose lines are cited, when the write-up was made for an earlier one than the run's. */
  citedAt: z.string().optional(),
});
export type RootCause = z.infer<typeof rootCauseSchema>;
