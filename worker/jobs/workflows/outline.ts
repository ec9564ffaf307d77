import { z } from 'zod';
import { parseYaml } from '../../../src/config/yaml-document.ts';
import type { Repository } from '../../code/git/repository.ts';
import { MAX_FILE_BYTES, readBytes } from '../../replay/workflow/read-bytes.ts';
import { nullIfUnusable } from '../../replay/workflow/unusable.ts';

const names = z.union([z.coerce.string().array(), z.string().transform((name) => [name])]);
const filtersSchema = z.object({
  workflows: names.optional(),
});
const jobSchema = z.looseObject({ needs: names.default([]), uses: z.string().optional() });
const outlineSchema = z.looseObject({
  name: z.coerce.string().optional(),
  on: z.union([
    names.transform((events) => Object.fromEntries(events.map((event): [string, Filters] => [event, {}]))),
    z.record(z.string(), filtersSchema.catch({})),
  ]),
  jobs: z.record(z.string(), jobSchema),
});

export type Filters = z.infer<typeof filtersSchema>;
export type OutlinedJob = z.infer<typeof jobSchema>;
/** What a workflow is started by and may reach, with every key kept. A replay's reading of it drops those. */
export type Outline = z.infer<typeof outlineSchema>;
/** Null for a file that is missing or is no workflow. */
export type ReadOutline = (path: string) => Promise<Outline | null>;

export function outlinesOf(repository: Repository, commit: string): ReadOutline {
  async function read(path: string): Promise<Outline | null> {
    const bytes = await readBytes(repository, commit, path);
    const document = bytes && parseYaml(bytes, path, { maxBytes: MAX_FILE_BYTES, keepsSpelling: () => true });
    return outlineSchema.safeParse(document?.data).data ?? null;
  }
  const known = new Map<string, Promise<Outline | null>>();
  return (path) => {
    const outline = known.get(path) ?? read(path).catch(nullIfUnusable);
    known.set(path, outline);
    return outline;
  };
}

/** The workflow of this repository that a job calls. */
export function calledPath({ uses }: OutlinedJob): string | null {
  return uses && /^[.$]\//.test(uses) ? uses.slice(2) : null;
}

export interface PlacedJob {
  id: string;
  job: OutlinedJob;
  workflow: Outline;
}

/** These jobs and all that they call, as far as that is in this repository. */
export async function withCalledJobs(read: ReadOutline, given: readonly PlacedJob[]): Promise<PlacedJob[]> {
  const jobs = [...given];
  const seen = new Set<string>();
  for (const { job } of jobs) {
    const path = calledPath(job);
    const called = path && !seen.has(path) && seen.add(path) && (await read(path));
    if (called) jobs.push(...jobsOf(called));
  }
  return jobs;
}

export function jobsOf(workflow: Outline): PlacedJob[] {
  return Object.entries(workflow.jobs).map(([id, job]) => ({ id, job, workflow }));
}

/** The jobs that wait for any of these, directly or through others. */
export function dependentsOf(workflow: Outline, ids: readonly string[]): PlacedJob[] {
  const reached = new Set(ids.map((id) => id.toLowerCase()));
  const dependents: PlacedJob[] = [];
  for (const needed of reached) {
    for (const placed of jobsOf(workflow)) {
      if (reached.has(placed.id.toLowerCase()) || !placed.job.needs.some((id) => id.toLowerCase() === needed)) continue;
      reached.add(placed.id.toLowerCase());
      dependents.push(placed);
    }
  }
  return dependents;
}
