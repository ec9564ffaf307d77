import { z } from 'zod';
import { claimSchema } from '../../../src/domain/root-cause.ts';
import type { Tool, ToolResult } from './tool.ts';

const text = z.string().optional();

export const writeUpSchema = z.object({
  title: text.describe("commit subject, in the project's style"),
  symptom: text.describe('one sentence'),
  kind: text.describe('kind of bug, in a few words'),
  location: text.describe('path:line of the fault, before your edit'),
  chain: z.array(claimSchema).optional().describe('2 or 3 short steps from cause to symptom'),
  fix: text.describe('why this fix is right, in a sentence or two'),
  introduced_by: text.describe('commit id, if known'),
});
export type WriteUp = z.infer<typeof writeUpSchema>;

const submissionSchema = writeUpSchema.extend({
  leave_out: z.array(z.string()).optional().describe('new files that are scratch work'),
  undoes: text.describe("only if you take back the author's work: why it was a mistake"),
  dispute: text.describe("why a second reviewer's failing test is wrong"),
});
export type Submission = z.infer<typeof submissionSchema>;

export function createSubmitTool(judge: (submission: Submission) => Promise<ToolResult>): Tool<Submission> {
  return {
    name: 'submit',
    description:
      'Prove your changes and hand them in. Each step of `chain` has a short exact `quote` and its `cite`: ' +
      'path:line before your edit, a commit id, or "output" for something you were shown.',
    input: submissionSchema,
    shortForm: (words: string): WriteUp => ({ title: words || undefined }),
    run: judge,
  };
}
