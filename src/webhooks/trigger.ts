import { z } from 'zod';
import { JOB_VERSION, repositoryRefSchema } from '../domain/job.ts';
import { commandNameSchema } from './command.ts';

const redRunSchema = z.object({
  id: z.number(),
  attempt: z.number(),
  workflowId: z.number().optional(),
  path: z.string().optional(),
  event: z.string(),
  cancelled: z.boolean().optional(),
  url: z.string().optional(),
});
export type RedRun = z.infer<typeof redRunSchema>;

/** What a webhook means to us. No raw payload travels further than the handler. */
const triggerSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('label'), actor: z.string(), number: z.number(), text: z.string() }),
  z.object({
    kind: z.literal('command'),
    actor: z.string(),
    number: z.number(),
    onPull: z.boolean(),
    /** The text. */
    text: z.string(),
    name: commandNameSchema,
    guidance: z.string(),
    commentId: z.number().optional(),
    /** It was the label on a pull request. */
    labelled: z.boolean().optional(),
    /** The first comment of the review thread that holds the command. */
    reviewThread: z.number().optional(),
  }),
  z.object({ kind: z.literal('review'), actor: z.string(), number: z.number(), guidance: z.string() }),
  z.object({
    kind: z.literal('button'),
    actor: z.string(),
    action: z.enum(['stop', 'rerun', 'apply']),
    caseId: z.string(),
  }),
  z.object({ kind: z.literal('release'), actor: z.string(), runId: z.string() }),
  z.object({ kind: z.literal('red-run'), branch: z.string(), commit: z.string(), run: redRunSchema }),
  z.object({ kind: z.literal('green-run'), branch: z.string(), commit: z.string(), run: redRunSchema }),
  /** Another CI system's check run or commit status. */
  z.object({
    kind: z.literal('red-check'),
    branch: z.string().nullable(),
    commit: z.string(),
    name: z.string(),
    output: z.string(),
    url: z.string().optional(),
  }),
  z.object({ kind: z.literal('withdrawn'), number: z.number() }),
  z.object({ kind: z.literal('pull-changed'), number: z.number(), ours: z.boolean() }),
  z.object({ kind: z.literal('push'), branch: z.string() }),
  z.object({ kind: z.literal('installed'), repositories: z.array(z.object({ id: z.number(), name: z.string() })) }),
  /** `repositories` is null when any of the installation's may be gone. */
  z.object({
    kind: z.literal('uninstalled'),
    repositories: z.array(z.string()).nullable(),
    ids: z.array(z.number()).optional(),
  }),
]);
export type Trigger = z.infer<typeof triggerSchema>;
export type TriggerOf<Kind extends Trigger['kind']> = Extract<Trigger, { kind: Kind }>;

export const deliverySchema = z.object({
  version: z.literal(JOB_VERSION),
  /** GitHub's id for the delivery, which a redelivery repeats. */
  id: z.string(),
  receivedAt: z.number(),
  // An event of the whole installation has an empty name and the id 0.
  ...repositoryRefSchema.shape,
  trigger: triggerSchema,
  /** For a comment, a review or a pull request's label: GitHub's time of it, and the commit that it was written on. */
  written: z.object({ at: z.number(), commit: z.string().optional() }).optional(),
});
export type Delivery = z.infer<typeof deliverySchema>;

/** Such a trigger can only end a run or concern a pull request of ours, so it needs no job while neither is open. */
export function onlyCancels(trigger: Trigger): boolean {
  if (trigger.kind === 'pull-changed') return !trigger.ours;
  return ['withdrawn', 'push', 'green-run'].includes(trigger.kind);
}
