import { z } from 'zod';
import { JOB_VERSION, repositoryRefSchema } from './job.ts';

export const jobReadinessSchema = z.object({
  workflow: z.string(),
  /** The leg's name, as GitHub shows it. */
  job: z.string(),
  commit: z.string(),
  /** `red` is the project's own failure. A job that fails here where CI passed it is `unreplayable`. */
  outcome: z.enum(['green', 'red', 'unreplayable']),
  /** Plain text, which may quote the repository: what ran, or the step, its error and the remedy. */
  reason: z.string(),
  differences: z.array(z.string()),
  /** The telling part of the failed step's output. */
  output: z.string(),
  durationMs: z.number(),
});
export type JobReadiness = z.infer<typeof jobReadinessSchema>;

/** Which of a repository's Linux test and lint jobs can be replayed here. */
export const readinessSchema = z.object({ jobs: z.array(jobReadinessSchema) });
export type Readiness = z.infer<typeof readinessSchema>;

export const readinessJobSchema = repositoryRefSchema.extend({
  version: z.literal(JOB_VERSION),
  kind: z.literal('readiness'),
  /** The delivery that asked for it, so that a redelivery adds nothing. */
  key: z.string(),
  /** The issue or pull request on which a person asked. */
  thread: z.number().optional(),
});
export type ReadinessJob = z.infer<typeof readinessJobSchema>;
