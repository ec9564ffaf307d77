import { z } from 'zod';

/** Our open pull request, as a run that revises it finds it. */
export const revisionSchema = z.object({
  title: z.string(),
  /** What started the run: a person's words, or a failed check's. Empty when only the base has moved. */
  request: z.string(),
  /** The files that git could not merge with the base. The rerun's patch holds their conflict markers. */
  conflicts: z.array(z.string()),
});
export type Revision = z.infer<typeof revisionSchema>;

/** A fix for the same cause that an earlier run proved. */
export const earlierFixSchema = z.object({
  runId: z.string(),
  /** The fix as a diff from this task's commit. When given, it is proven again before any model is asked. */
  patch: z.string().optional(),
});

/** What the agent says to the people who asked, and asks of the pull request. Plain, untrusted text. */
export const responseSchema = z.object({
  text: z.string().optional(),
  /** By the id of a review thread's first comment. */
  threads: z.array(z.object({ id: z.number(), text: z.string() })).optional(),
  /** A new title for the pull request. */
  title: z.string().optional(),
  /** The result's report should replace the pull request's text, although no file changed. */
  rewritten: z.boolean().optional(),
});
export type Response = z.infer<typeof responseSchema>;
