import path from 'node:path';
import { z } from 'zod';
import { checkRunSchema, type JobRun } from '../../../src/domain/check-run.ts';
import { scrubSecrets } from '../../../src/domain/scrub.ts';
import { type Dependency, dependencySchema } from './dependencies.ts';
import { jobKey } from './recipes.ts';
import { openRecords, type Records } from './records.ts';
import { failedStepOf } from './same-failure.ts';
import { recipeFor, type SetUpOptions } from './set-up.ts';

export interface ControlResult {
  run: JobRun;
  /** What was installed when the job ended. */
  dependencies: Dependency[];
}

const KEPT_MS = 7 * 24 * 3_600_000;
const storedSchema = z.object({
  run: checkRunSchema.required({ steps: true }).extend({ differences: z.array(z.string()) }),
  dependencies: z.array(dependencySchema),
});

function resultsIn(cacheFolder: string): Records<z.infer<typeof storedSchema>> {
  return openRecords(path.join(cacheFolder, 'control'), storedSchema, KEPT_MS);
}

/** A result with no date of its own holds for the day on which it was taken. */
async function keyOf(options: SetUpOptions, commit: string, asOf: string | undefined): Promise<unknown> {
  const { task, config, driver } = options;
  const date = asOf ?? new Date().toISOString().slice(0, 10);
  return [jobKey(task), commit, date, config.setup, await recipeFor(options), driver.name];
}

export async function readResult(options: SetUpOptions, commit: string, asOf?: string): Promise<ControlResult | null> {
  if (options.cacheFolder === undefined) return null;
  const stored = await resultsIn(options.cacheFolder).read(await keyOf(options, commit, asOf));
  return stored && { ...stored, run: { ...stored.run, failedStep: failedStepOf(stored.run) } };
}

/** A fork writes no cache, and a run that was cut short says more about the machine's load than about the job. */
export async function writeResult(
  options: SetUpOptions,
  commit: string,
  asOf: string | undefined,
  { run, dependencies }: ControlResult,
): Promise<void> {
  if (options.cacheFolder === undefined || !options.task.trusted || run.timedOut) return;
  const steps = run.steps.map((step) => ({ ...step, output: scrubSecrets(step.output) }));
  const stored = storedSchema.parse({ run: { ...run, steps, output: scrubSecrets(run.output) }, dependencies });
  await resultsIn(options.cacheFolder).write(await keyOf(options, commit, asOf), stored);
}
