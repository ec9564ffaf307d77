import { z } from 'zod';
import type { Memory } from '../research/memory.ts';
import type { Tool, ToolResult } from './tool.ts';

const input = z.object({
  findings: z.array(z.string()).optional().describe('facts, each with its path:line or commit'),
  hypotheses: z.array(z.string()).optional(),
  drop: z.array(z.string()).optional().describe('ids of results and notes that proved irrelevant, such as e12'),
  done: z.boolean().optional().describe('ends the research'),
});
type Input = z.infer<typeof input>;

/** `researching` says whether there is research to end. */
export function createRememberTool(memory: Memory, researching: () => boolean): Tool<Input> {
  return {
    name: 'remember',
    description: 'Update your memory. It keeps your notes and every result that you do not drop.',
    input,
    saveState: memory.save,
    restoreState: memory.restore,

    async run({ findings = [], hypotheses = [], drop = [], done = false }: Input): Promise<ToolResult> {
      memory.drop(drop);
      for (const finding of findings) memory.note('finding', finding);
      for (const hypothesis of hypotheses) memory.note('hypothesis', hypothesis);
      if (!(done && researching())) return { output: memory.index() || 'Your memory is empty.' };
      return { output: 'The research is over.', stop: { ending: 'researched', reason: hypotheses.join(' ') } };
    },
  };
}
