import { z } from 'zod';
import type { Tool, ToolResult } from './tool.ts';

const input = z.object({
  text: z.string().optional(),
  threads: z
    .array(z.object({ id: z.int(), text: z.string() }))
    .optional()
    .describe('replies in review threads'),
  title: z.string().optional().describe('only if a new title was asked for'),
  done: z.boolean().optional().describe('no file needs to change: end here'),
});
type Input = z.infer<typeof input>;

/** `asked` says whether anyone is waiting for an answer. What is said reaches GitHub only when the run has ended. */
export function createReplyTool(asked: boolean): Tool<Input> {
  return {
    name: 'reply',
    description: "Answer a maintainer's question or review.",
    input,
    shortForm: (words: string): Input => ({ text: words, done: true }),

    async run({ done, ...response }: Input): Promise<ToolResult> {
      if (!asked) return { failed: true, output: 'Nobody has asked anything. Use `submit` or `give_up`.' };
      const details = { response };
      if (!done) return { output: 'It will be posted when you `submit`, or `reply` with `done`.', details };
      return { output: 'Stopped.', details, stop: { ending: 'answered', reason: response.text ?? '' } };
    },
  };
}
