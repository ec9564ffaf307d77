import { z } from 'zod';

/** Something that went wrong in a run, found without a model. */
export const findingSchema = z.object({
  /** `family.mode` from the taxonomy in docs/reruns.md. */
  mode: z.string(),
  eventId: z.string(),
  detail: z.string(),
});
export type Finding = z.infer<typeof findingSchema>;

/** The earliest step that decided a failed run. */
const causeSchema = z.object({
  eventId: z.string(),
  explanation: z.string(),
  /** Only quotes that occur in the event that they cite. */
  evidence: z.array(z.object({ eventId: z.string(), quote: z.string() })),
  correction: z.string(),
});
export type Cause = z.infer<typeof causeSchema>;

export const diagnosisSchema = z.object({ findings: z.array(findingSchema), cause: causeSchema.nullable() });
export type Diagnosis = z.infer<typeof diagnosisSchema>;
