import { z } from 'zod';

export const testResultSchema = z.object({
  /** Unique within a run and the same in the next, even when lines have moved. */
  id: z.string(),
  /** As the runner prints it, with its suites. */
  name: z.string(),
  /** Relative to the checkout, where the runner says. */
  file: z.string().optional(),
  /** `skipped` includes to-do and expected failures. `unloadable` stands for a file or package that did not load. */
  status: z.enum(['passed', 'failed', 'skipped', 'unloadable']),
  /** Why it failed, with the stack. */
  message: z.string().optional(),
  durationMs: z.number().optional(),
});
export type TestResult = z.infer<typeof testResultSchema>;

/** One run of the project's build and check steps. */
export const checkRunSchema = z.object({
  /** The step that failed, or else the last. */
  command: z.string(),
  exitCode: z.number().int(),
  timedOut: z.boolean(),
  durationMs: z.number(),
  output: z.string(),
  /** The runners whose own reports gave `tests`. When empty, only the exit status is known. */
  runners: z.array(z.string()),
  tests: z.array(testResultSchema),
  network: z.object({ reached: z.array(z.string()), refused: z.array(z.string()) }),
});
export type CheckRun = z.infer<typeof checkRunSchema>;

export function failuresOf(run: CheckRun): TestResult[] {
  return run.tests.filter((test) => test.status === 'failed' || test.status === 'unloadable');
}
