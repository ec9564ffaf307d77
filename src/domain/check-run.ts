import { z } from 'zod';

/** How a test runner was really started, beneath whatever scripts and wrappers the check goes through. */
const invocationSchema = z.object({
  runner: z.string(),
  /** The words that start the runner, such as `python -m pytest`. */
  program: z.array(z.string()),
  args: z.array(z.string()),
  /** Relative to the checkout. */
  cwd: z.string(),
  /** The variables that differ from the workspace's. */
  env: z.record(z.string(), z.string()),
  /** The same step wrote files before it started the runner, so the runner alone may test a stale build. */
  afterBuild: z.boolean(),
});
export type Invocation = z.infer<typeof invocationSchema>;

/** What it takes to run a test again by itself. */
const testOriginSchema = z.object({
  invocation: invocationSchema,
  /** The test's id within its invocation. */
  key: z.string(),
  /** The package or binary that holds it, for runners that do not go by file. */
  unit: z.string().optional(),
  /** What the runner's own filter calls it. Absent for a whole file or unit. */
  selector: z.string().optional(),
});

const testResultSchema = z.object({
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
  /** It failed by being under way when its process crashed, exited or ran out of time. */
  interrupted: z.boolean().optional(),
  origin: testOriginSchema.optional(),
});
export type TestResult = z.infer<typeof testResultSchema>;

/** How one step of a job ended. */
const stepOutcomeSchema = z.object({
  name: z.string(),
  /** The script as it ran, or for an action `owner/name@ref`. */
  run: z.string(),
  /** The action that the job calls, for the action's own step and for every step inside a composite one. */
  uses: z.string().optional(),
  phase: z.enum(['install', 'build', 'check']),
  /** `unreplayable` is an action that cannot work here. The job goes on without it, and `obstacle` says why. */
  outcome: z.enum(['success', 'failure', 'skipped', 'unreplayable']),
  exitCode: z.number().int(),
  durationMs: z.number(),
  /** It has `continue-on-error`, so its failure is not the job's. */
  continueOnError: z.boolean().optional(),
  failedInCi: z.boolean().optional(),
  /** What it was seen to lack here that CI has: a host, a secret, a toolchain, Docker. */
  obstacle: z.string().optional(),
  /** The end of its output. */
  output: z.string(),
  refused: z.array(z.string()),
  failedTests: z.number().int(),
});
export type StepOutcome = z.infer<typeof stepOutcomeSchema>;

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
  network: z.object({
    reached: z.array(z.string()),
    refused: z.array(z.string()),
    /** Allowed hosts to which no connection could be made. */
    unanswered: z.array(z.string()).optional(),
  }),
  /** A build step failed, so no check step ran. */
  buildFailed: z.boolean().optional(),
  /** A runner began and never reached its end, so `tests` may lack some. */
  endedEarly: z.boolean().optional(),
  /** Every step in the job's order, for a run of the whole job. */
  steps: z.array(stepOutcomeSchema).optional(),
});
export type CheckRun = z.infer<typeof checkRunSchema>;

/** A run of the whole job, from its first step. */
export interface JobRun extends CheckRun {
  steps: StepOutcome[];
  /** The first step that failed the job. */
  failedStep?: StepOutcome;
  /** Each way in which this run differed from CI, the steps that could not be replayed included. */
  differences: string[];
}

export function failuresOf(run: CheckRun): TestResult[] {
  return run.tests.filter((test) => test.status === 'failed' || test.status === 'unloadable');
}

/** Later runs of a check get the package registries only if its first run used them. */
export function neededRegistries(run: CheckRun): boolean {
  return run.network.reached.length > 0;
}
