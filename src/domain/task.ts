import { z } from 'zod';
import { backgroundSchema } from './background.ts';
import { ciRunSchema } from './ci-run.ts';
import { checkSourceSchema } from './plan.ts';
import { earlierFixSchema, revisionSchema } from './revision.ts';
import { triageSchema } from './triage.ts';

/** One thing to repair, whether it came from GitHub or the command line. */
export const taskSchema = z.object({
  /** `owner/name`, or a local folder's name. Caches and past incidents are kept apart by it. */
  repository: z.string(),
  /** GitHub's id for it, which outlives a rename. */
  repositoryId: z.number().int().optional(),
  /** The repository's web address, for permalinks. */
  webUrl: z.string().optional(),
  /** The folder of a local repository, for reruns and replays. */
  localPath: z.string().optional(),
  commit: z.string(),
  /** False for a fork's code, which gets no credentials and writes no cache. */
  trusted: z.boolean(),
  /** The operator's registry credentials cover this repository and branch. */
  registryCredentials: z.boolean().optional(),
  check: checkSourceSchema,
  /** The title and body of a bug report. */
  issue: z.string().optional(),
  /** What the maintainer wrote when asking for the run. */
  guidance: z.string().optional(),
  background: backgroundSchema.optional(),
  revision: revisionSchema.optional(),
  earlierFix: earlierFixSchema.optional(),
  /** What the failed CI job's log says. */
  triage: triageSchema.optional(),
  ciRun: ciRunSchema.optional(),
  /** Dependencies and "latest" toolchains are resolved as they were at this ISO time. */
  asOf: z.string().optional(),
  /** Where the author's work begins: a pull request's merge base. A patch should not undo what came after it. */
  changeBase: z.string().optional(),
  /** The last commit at which CI was green: the control run's commit, and where bisection starts. */
  goodCommit: z.string().optional(),
  /** When that green run began, as an ISO time. Left out, the commit's own time stands in. */
  goodAt: z.string().optional(),
  /** A person asked for this, so a flaky failure is worked on too. */
  requested: z.boolean(),
  /** Set when this run continues an earlier one. */
  rerun: z
    .object({
      runId: z.string(),
      /** Restores the checkpoint before this event. Left out, the diagnosis chooses. */
      fromEvent: z.string().optional(),
      /** The reviewers' words. */
      guidance: z.string().optional(),
      /** The pull request's present diff from `commit`, people's commits included. The agent starts from it. */
      patch: z.string().optional(),
    })
    .optional(),
});
export type Task = z.infer<typeof taskSchema>;
