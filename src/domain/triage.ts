import { z } from 'zod';

export const failureKindSchema = z.enum([
  'test',
  'compile',
  'type',
  'lint',
  'format',
  'dependency',
  'crash',
  'timeout',
  'infrastructure',
  'unknown',
]);
export type FailureKind = z.infer<typeof failureKindSchema>;

const locationSchema = z.object({ path: z.string(), line: z.number().int() });
export type Location = z.infer<typeof locationSchema>;

/** What a log says went wrong. */
export const triageSchema = z.object({
  kind: failureKindSchema,
  /** The log's own text, less time stamps and escape codes. */
  excerpt: z.string(),
  failingTests: z.array(z.string()),
  locations: z.array(locationSchema),
  /** One sentence on why the log was given this kind. */
  reason: z.string(),
  /** Equal for logs that fail for the same cause, whatever the machine, time or matrix leg. */
  signature: z.string(),
  /** The lines that state the failure, the most telling first. */
  errors: z.array(z.string()).optional(),
  /** The CI runner itself reported the fault. Any other `infrastructure` is a guess from words, and decides nothing. */
  runnerFault: z.boolean().optional(),
  /** The log shows the job running to its end with no step failed. */
  passed: z.boolean().optional(),
  /** The script of the step that failed, where the log shows it. */
  failedCommand: z.string().optional(),
  /** The commit that the job checked out, where the log shows it. */
  checkedOutCommit: z.string().optional(),
});
export type Triage = z.infer<typeof triageSchema>;
