import { z } from 'zod';

export const verdictSchema = z.enum(['verified', 'review', 'refused']);
export type Verdict = z.infer<typeof verdictSchema>;

const proofRunSchema = z.object({
  phase: z.string(),
  /** Whose source it ran. Absent for an install. */
  side: z.enum(['base', 'patched']).optional(),
  command: z.string(),
  exitCode: z.number().int(),
  durationMs: z.number(),
  /** Absent when the runner gave no report. */
  counts: z.object({ passed: z.number(), failed: z.number(), skipped: z.number() }).optional(),
  /** The end of the output. */
  output: z.string(),
});
export type ProofRun = z.infer<typeof proofRunSchema>;

const testStateSchema = z.enum(['passed', 'failed', 'skipped', 'unloadable', 'absent']);

export const proofSchema = z.object({
  verdict: verdictSchema,
  /** What decided the verdict, gravest first. */
  reasons: z.array(z.string()),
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
});
export type Proof = z.infer<typeof proofSchema>;
