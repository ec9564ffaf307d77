import { z } from 'zod';
import { ancestorNamed, type History } from '../research/history.ts';
import { displayPath } from './paths.ts';
import type { Tool, ToolResult } from './tool.ts';

const MOST_LINES = 150;

const input = z.object({ commit: z.string(), path: z.string().optional() });
type Input = z.infer<typeof input>;

export function createShowCommitTool(history: History): Tool<Input> {
  return {
    name: 'show_commit',
    description: "Show a commit's message and diff.",
    input,
    shortForm: (words: string): Input => ({
      commit: words.split(' ')[0] ?? '',
      path: words.split(' ').slice(1).join(' ') || undefined,
    }),

    async run({ commit, path = '.' }: Input): Promise<ToolResult> {
      const id = await ancestorNamed(history, commit.trim());
      if (!id) return { failed: true, output: `${commit} is not the id of a commit in this history.` };
      const format = ['--format=commit %H (%as)%n%B', '--stat', '--patch', '--sparse'];
      const lines = (await history.repository.git(['show', ...format, id, '--', displayPath(path)]))
        .toString()
        .trimEnd()
        .split('\n');
      const rest =
        lines.length > MOST_LINES
          ? [`… and ${lines.length - MOST_LINES} more lines. Give a path to see one file's part.`]
          : [];
      return { output: [...lines.slice(0, MOST_LINES), ...rest].join('\n') };
    },
  };
}
