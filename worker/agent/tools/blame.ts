import { z } from 'zod';
import type { History } from '../research/history.ts';
import { displayPath, unquoted } from './paths.ts';
import type { Tool, ToolResult } from './tool.ts';

const CONTEXT_LINES = 3;
const MOST_LINES = 80;
const TIMEOUT_MS = 60_000;
/** In `--line-porcelain`: the commit and line number, further fields, the subject, and the line's text. */
const BLAMED_LINE = /^([0-9a-f]{40,64}) \d+ (\d+).*\n(?:[^\t].*\n)*?summary (.*)\n(?:[^\t].*\n)*\t(.*)/gm;

const input = z.object({ path: z.string(), line: z.int().positive(), end: z.int().positive().optional() });
type Input = z.infer<typeof input>;

export function createBlameTool({ repository, commit }: History): Tool<Input> {
  return {
    name: 'blame',
    description: 'Show which commits last changed some lines.',
    input,

    shortForm(words: string): unknown {
      const [, path = words, line, end] = /^(.*?)[\s:]+(\d+)(?:\s+(\d+))?$/.exec(words) ?? [];
      return { path: unquoted(path), line: Number(line), end: end ? Number(end) : undefined };
    },

    async run({ path, line, end }: Input): Promise<ToolResult> {
      const [first, last] = end
        ? [line, Math.min(end, line + MOST_LINES)]
        : [Math.max(1, line - CONTEXT_LINES), line + CONTEXT_LINES];
      const file = displayPath(path);
      const args = ['blame', '--line-porcelain', '-w', '-M', `-L${first},${last}`, commit, '--', file];
      const porcelain = await repository.git(args, { signal: AbortSignal.timeout(TIMEOUT_MS) });
      const rows = [...porcelain.toString().replaceAll('\r', '').matchAll(BLAMED_LINE)];
      const lines = rows.map(
        ([, id = '', number, , text = '']) => `${id.slice(0, 10)} ${number}|${text.slice(0, 200)}`,
      );
      const subjects = new Set(rows.map(([, id = '', , subject]) => `${id.slice(0, 10)} ${subject}`));
      return { output: [...lines, '', ...subjects].join('\n'), details: { path: file } };
    },
  };
}
