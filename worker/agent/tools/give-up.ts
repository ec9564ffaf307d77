import { z } from 'zod';
import type { Tool, ToolResult } from './tool.ts';

const input = z.object({
  reason: z.string().optional().describe('for the maintainer: what you found, and what is needed'),
  outcome: z
    .enum(['needs_info', 'not_reproduced', 'environment', 'gave_up'])
    .optional()
    .describe(
      'needs_info: a person must answer or decide. environment: this sandbox lacks something that no patch can give',
    ),
});
type Input = z.infer<typeof input>;

export function createGiveUpTool(): Tool<Input> {
  return {
    name: 'give_up',
    description: 'End without a fix.',
    input,
    shortForm: (words: string): Input => ({ reason: words || undefined }),

    async run({ reason = 'No reason was given.', outcome = 'gave_up' }: Input): Promise<ToolResult> {
      return { output: 'Stopped.', stop: { ending: outcome, reason } };
    },
  };
}
