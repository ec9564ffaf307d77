import { z } from 'zod';
import { verdictSchema } from './proof.ts';

export const fateSchema = z.enum(['open', 'merged', 'closed']);
export type Fate = z.infer<typeof fateSchema>;

export const publicationSchema = z.object({
  /** We opened the pull request, added a commit to our own, or added one to somebody else's. */
  deed: z.enum(['opened', 'revised', 'applied']),
  number: z.number(),
  url: z.string(),
  /** Of the tree that was pushed, which may have been proven again on another parent. */
  verdict: verdictSchema.optional(),
});
export type Publication = z.infer<typeof publicationSchema>;

/**
 * What happens around the pipeline. Notes are numbered apart from its steps and lie on no branch: a model sees the
 * steps' ids, so these must not depend on how often a job was retried or on whether there was a queue at all.
 */
export const noteSchemas = [
  z.object({
    type: z.literal('run.admitted'),
    version: z.number(),
    installationId: z.number(),
    repository: z.string(),
    repositoryId: z.number().optional(),
    webUrl: z.string(),
    caseId: z.string(),
    subject: z.object({
      kind: z.string(),
      title: z.string(),
      /** The issue, or the pull request that is red or to be proven. */
      number: z.number().optional(),
      /** The failed job's page. */
      url: z.string().optional(),
    }),
    /** The issue or pull request that holds the status comment. */
    thread: z.number().optional(),
    request: z.object({ by: z.string(), rerun: z.boolean(), guidance: z.string() }).optional(),
    /** Our pull request is to be brought up to date with its target branch. */
    update: z.boolean().optional(),
  }),
  /** A worker took the job from the queue, for the first time or again. */
  z.object({ type: z.literal('run.claimed') }),
  /** The job met a fault and went back to the queue. */
  z.object({ type: z.literal('run.interrupted'), reason: z.string() }),
  z.object({ type: z.literal('stage.progressed'), text: z.string() }),
  publicationSchema.extend({ type: z.literal('run.published') }),
  /** The ending, in the very words of the status comment and the check run. `text` is Markdown. */
  z.object({
    type: z.literal('run.closed'),
    kind: z.string(),
    headline: z.string(),
    text: z.string(),
    headed: z.boolean().optional(),
  }),
  /** What became of the pull request to which the run published. */
  z.object({ type: z.literal('pull.changed'), fate: fateSchema }),
] as const;
export type Note = z.infer<(typeof noteSchemas)[number]>;

const NOTE_TYPES: ReadonlySet<string> = new Set(noteSchemas.map((schema) => schema.shape.type.value));

export function isNote({ type }: { type: string }): boolean {
  return NOTE_TYPES.has(type);
}
