import { z } from 'zod';

/** What GitHub says of the run that failed. A replay takes its contexts from here instead of guessing them. */
export const ciRunSchema = z.object({
  id: z.number().int(),
  number: z.number().int().optional(),
  attempt: z.number().int().optional(),
  /** As `github.ref` had it, such as `refs/heads/main` or `refs/pull/7/merge`. */
  ref: z.string().optional(),
  baseRef: z.string().optional(),
  headRef: z.string().optional(),
  actor: z.string().optional(),
  /** As much of `github.event` as the API can give back. */
  payload: z.record(z.string(), z.unknown()).optional(),
  /** From the jobs API, whose numbers count "Set up job" as 1. */
  failedStep: z.object({ name: z.string(), number: z.number().int() }).optional(),
  /** The job ran past its `timeout-minutes`. */
  timedOut: z.boolean().optional(),
});
export type CiRun = z.infer<typeof ciRunSchema>;
