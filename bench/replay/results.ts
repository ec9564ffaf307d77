import { existsSync } from 'node:fs';
import { readFile, rename, writeFile } from 'node:fs/promises';
import { z } from 'zod';
import type { JobCase } from './cases.ts';

/** One run of a job at one commit. */
const attemptSchema = z.object({
  outcome: z.enum(['green', 'red', 'unreplayable', 'timed out', 'error']),
  reason: z.string(),
  differences: z.array(z.string()),
  seconds: z.number(),
  /** The part of a failure's output that shows its cause. */
  output: z.string().optional(),
});
export type Attempt = z.infer<typeof attemptSchema>;

export interface Row {
  id: string;
  expect: JobCase['expect'];
  /** The leg that decided the case. */
  job: string;
  atCommit: Attempt;
  /** Run only once a red case has failed at its commit. */
  withFix?: Attempt;
}

export function isReplayed({ expect, atCommit, withFix }: Row): boolean {
  return atCommit.outcome === expect && (expect === 'green' || withFix?.outcome === 'green');
}

/** Returns what `file` holds, or else runs the job and stores that. */
export async function attemptOnce(file: string, run: () => Promise<Attempt>): Promise<Attempt> {
  if (existsSync(file)) return attemptSchema.parse(JSON.parse(await readFile(file, 'utf8')));
  const attempt = await run();
  await writeFile(`${file}.new`, JSON.stringify(attempt, null, 2));
  await rename(`${file}.new`, file);
  return attempt;
}

/** The rate both ways: over all cases, and without those that were left out, each for a stated reason. */
export function summarise(rows: readonly Row[], leftOut: Readonly<Record<string, string>>): Record<string, number> {
  const counted = rows.filter((row) => isReplayed(row) || !Object.hasOwn(leftOut, row.id));
  const replayed = rows.filter(isReplayed).length;
  const percent = (total: number): number => Math.round((100 * replayed) / Math.max(total, 1));
  return {
    cases: rows.length,
    replayed,
    percent: percent(rows.length),
    leftOut: rows.length - counted.length,
    percentOfTheRest: percent(counted.length),
  };
}
