import { z } from 'zod';

export const verdictSchema = z.enum(['verified', 'review', 'refused']);
export type Verdict = z.infer<typeof verdictSchema>;

const proofRunSchema = z.object({
  /** What the run was for: a `Phase`, or in an older trace whatever it was called then. */
  phase: z.string(),
  /** The job or the place in the code that the run was about. */
  subject: z.string().optional(),
  /** Whose source it ran. Absent for an install. */
  side: z.enum(['base', 'patched']).optional(),
  command: z.string(),
  /** The name of the step that failed, where its script has several lines. */
  step: z.string().optional(),
  exitCode: z.number().int(),
  durationMs: z.number(),
  /** Of the chosen tests where some were chosen, so it can differ from the exit status. Absent in older traces. */
  outcome: z.enum(['passed', 'failed', 'timed out']).optional(),
  /** The first few tests that failed. */
  failedTests: z.array(z.string()).optional(),
  /** The lines that say why it failed. */
  excerpt: z.string().optional(),
  /** Absent when the runner gave no report. */
  counts: z.object({ passed: z.number(), failed: z.number(), skipped: z.number() }).optional(),
  /** The end of the output. */
  output: z.string(),
});
export type ProofRun = z.infer<typeof proofRunSchema>;

const testStateSchema = z.enum(['passed', 'failed', 'skipped', 'unloadable', 'absent']);

/** What a reason is about, where the program has to know. */
const topicSchema = z.enum([
  'undoes work',
  'no failing test',
  'unneeded edit',
  'only waits',
  'breaks a rule',
  'challenged',
]);
export type Topic = z.infer<typeof topicSchema>;

export const proofSchema = z.object({
  verdict: verdictSchema,
  /** What decided the verdict, gravest first. */
  reasons: z.array(z.string()),
  /** What the reasons are about. */
  topics: z.array(topicSchema).optional(),
  baseCommit: z.string(),
  /** The tree that was proven; null when the patch did not apply. */
  tree: z.string().nullable(),
  runs: z.array(proofRunSchema),
  /** The target tests, and every other test whose result changed. */
  tests: z.array(z.object({ name: z.string(), target: z.boolean(), before: testStateSchema, after: testStateSchema })),
  /** What this proof could not establish, and the failures that it does not blame on the patch. */
  notChecked: z.array(z.string()),
  /** The challenger has had its say, which is among the reasons and runs. */
  challenged: z.boolean().optional(),
  /** Calls outside the reported problem that give another result with the patch, as observed on both trees. */
  changedBehaviour: z.array(z.object({ input: z.string(), before: z.string(), after: z.string() })).optional(),
  /** New files that the patch's author chose to leave out of it. */
  leftOut: z.array(z.string()).optional(),
});
export type Proof = z.infer<typeof proofSchema>;
