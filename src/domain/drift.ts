import { z } from 'zod';

const releaseChangeSchema = z.object({
  name: z.string(),
  /** Null where the package was not installed. Several versions side by side are joined by commas. */
  from: z.string().nullable(),
  to: z.string().nullable(),
});
export type ReleaseChange = z.infer<typeof releaseChangeSchema>;

/** One commit passes with the dependencies of one time, and fails with those of a later one. */
export const driftSchema = z.object({
  commit: z.string(),
  greenAt: z.string(),
  redAt: z.string(),
  /** What differs between the two times. The breaking release is among them. */
  changes: z.array(releaseChangeSchema),
});
export type Drift = z.infer<typeof driftSchema>;
