import { z } from 'zod';
import { limitsSchema } from './config.ts';
import { diagnosisSchema, findingSchema } from './diagnosis.ts';
import { messageSchema, replySchema } from './message.ts';
import { isNote, noteSchemas } from './notes.ts';
import { planSchema } from './plan.ts';
import { proofSchema } from './proof.ts';
import { reproductionSchema } from './reproduction.ts';
import { repairResultSchema } from './result.ts';
import { rootCauseSchema } from './root-cause.ts';
import { taskSchema } from './task.ts';
import { usageSchema } from './usage.ts';

export const TRACE_VERSION = 2;

const stageSchema = z.enum([
  'setup',
  'reproduce',
  'control',
  'setup-agent',
  'evidence',
  'bisect',
  'fixers',
  'agent',
  'proof',
  'diagnose',
]);
export type Stage = z.infer<typeof stageSchema>;

const attemptEndingSchema = z.enum([
  'proven',
  'answered',
  'gave_up',
  'needs_info',
  'not_reproduced',
  'environment',
  'stuck',
  'limit',
]);
export type AttemptEnding = z.infer<typeof attemptEndingSchema>;

const purposeSchema = z.enum(['agent', 'compaction', 'challenge', 'diagnosis', 'setup']);
export type Purpose = z.infer<typeof purposeSchema>;

function event<const Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type> } & Shape> {
  return z.object({ type: z.literal(type), ...shape });
}

const eventBodySchema = z.discriminatedUnion('type', [
  event('run.started', {
    version: z.number(),
    task: taskSchema,
    model: z.string().nullable(),
    limits: limitsSchema.loose().optional(),
  }),
  /** An interrupted attempt goes on from its last checkpoint. */
  event('run.resumed', {}),
  event('stage.started', { stage: stageSchema }),
  event('setup.finished', { plan: planSchema, cached: z.boolean() }),
  event('reproduction.finished', { reproduction: reproductionSchema }),
  /** `branchedFrom` is the checkpoint, in this run or another, whose files and conversation the attempt continues. */
  event('attempt.started', {
    mode: z.enum(['plain', 'research', 'fixer']),
    branchedFrom: z.object({ runId: z.string(), eventId: z.string() }).optional(),
  }),
  /** The harness's side of the agent's conversation. */
  event('message.added', {
    role: z.enum(['system', 'user']),
    text: z.string(),
    images: z.array(z.string()).optional(),
  }),
  /** The agent's prompt is the conversation so far; a call with any other purpose carries its own. */
  event('model.replied', {
    purpose: purposeSchema,
    model: z.string(),
    prompt: z.array(messageSchema).optional(),
    reply: replySchema,
    usage: usageSchema,
    durationMs: z.number(),
  }),
  event('tool.called', { callId: z.string(), tool: z.string(), input: z.unknown() }),
  /** `failed` means that the call was wrong or the tool broke, not that a command exited non-zero. */
  event('tool.returned', {
    callId: z.string(),
    tool: z.string(),
    output: z.string(),
    failed: z.boolean(),
    details: z.record(z.string(), z.unknown()).optional(),
    durationMs: z.number(),
  }),
  /** The conversation starts again from these messages. */
  event('context.replaced', {
    reason: z.enum(['compaction', 'synthesis', 'branch']),
    messages: z.array(messageSchema),
  }),
  /** Saved before each of the agent's model calls. `patch` names the blob with the diff from the base commit. */
  event('checkpoint.saved', { patch: z.string(), toolState: z.record(z.string(), z.unknown()) }),
  event('finding.detected', { finding: findingSchema, action: z.enum(['warned', 'stopped']) }),
  event('proof.finished', { proof: proofSchema, patch: z.string() }),
  /** The write-up for a tree that the proof did not refuse. */
  event('cause.explained', { rootCause: rootCauseSchema, tree: z.string() }),
  event('attempt.finished', { ending: attemptEndingSchema, reason: z.string() }),
  event('diagnosis.finished', { diagnosis: diagnosisSchema }),
  event('run.finished', { result: repairResultSchema }),
  ...noteSchemas,
]);
export type EventBody = z.infer<typeof eventBodySchema>;

const envelopeSchema = z.object({
  /** `e1`, `e2`, … for the pipeline's steps, and `n1`, `n2`, … for notes. */
  id: z.string(),
  /** The step before this one on its branch. For a note, the latest step. */
  parentId: z.string().nullable(),
  time: z.iso.datetime(),
});

export const traceEventSchema = z.intersection(envelopeSchema, eventBodySchema);
export type TraceEvent = z.infer<typeof envelopeSchema> & EventBody;
export type EventOf<Type extends EventBody['type']> = Extract<TraceEvent, { type: Type }>;

export function eventsOf<Type extends EventBody['type']>(events: readonly TraceEvent[], type: Type): EventOf<Type>[] {
  return events.filter((candidate): candidate is EventOf<Type> => candidate.type === type);
}

export function lastEvent<Type extends EventBody['type']>(
  events: readonly TraceEvent[],
  type: Type,
): EventOf<Type> | undefined {
  return events.findLast((candidate): candidate is EventOf<Type> => candidate.type === type);
}

/** The pipeline's own events, without the notes. */
export function stepsOf(events: readonly TraceEvent[]): TraceEvent[] {
  return events.filter((candidate) => !isNote(candidate));
}

/** The events that lead to `eventId`, itself included, leaving out abandoned branches. */
export function branchTo(events: readonly TraceEvent[], eventId: string): TraceEvent[] {
  const branch: TraceEvent[] = [];
  let wanted: string | null = eventId;
  for (const candidate of events.toReversed()) {
    if (candidate.id !== wanted) continue;
    branch.push(candidate);
    wanted = candidate.parentId;
  }
  return branch.reverse();
}
