import { z } from 'zod';
import { isRunId } from '../run-id.ts';

export const BUNDLE_VERSION = 1;
export const LARGEST_BUNDLE_BYTES = 128 * 2 ** 20;

const runId = z.string().refine(isRunId, 'not a run id');

export const manifestSchema = z.object({
  format: z.literal('agent-fix-incident'),
  version: z.int().positive(),
  /** The run that was exported. */
  runId,
  /** That run, the runs that it continues, and its reruns. */
  runs: z.array(runId),
  /** False when masking changed the patch. */
  patchApplies: z.boolean().optional(),
  /** The SHA-256 of every other file. */
  files: z.record(z.string(), z.string()),
});
export type Manifest = z.infer<typeof manifestSchema>;

export function traceFile(id: string): string {
  return `runs/${id}/trace.jsonl`;
}

export function blobFile(id: string, name: string): string {
  return `runs/${id}/blobs/${name}`;
}
