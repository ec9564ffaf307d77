import { z } from 'zod';
import { taskSchema } from '../../src/domain/task.ts';

/** What a run works on and where its result goes. It is settled once, so every retry pins the same commits. */
export const assignmentSchema = z.object({
  task: taskSchema,
  /** The branch that we push. */
  branch: z.string(),
  /** The branch that the pull request targets. */
  base: z.string(),
  /** The commit whose files the agent starts from. */
  start: z.string(),
  /** The commit that gets the check run. */
  shownOn: z.string(),
  /** Our open pull request, when this run revises it. */
  pullNumber: z.number().optional(),
  /** The task's commit is the target branch's latest, and this is how our pull request gets it. */
  update: z.enum(['merge', 'rebase']).optional(),
  /** When the task is only a follow-up, the one against which the pull request as a whole is proven. */
  whole: taskSchema.optional(),
});
export type Assignment = z.infer<typeof assignmentSchema>;
