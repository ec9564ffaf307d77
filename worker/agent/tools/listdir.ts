import { z } from 'zod';
import type { Sandbox } from '../../../sandbox/sandbox.ts';
import { displayPath, sandboxPath, unquoted } from './paths.ts';
import type { Tool, ToolResult } from './tool.ts';

const MOST_ENTRIES = 300;
const UNOPENED = ['.git', 'node_modules', '__pycache__', '.venv', '.tox', 'target'];

const input = z.object({ path: z.string().optional(), depth: z.int().positive().optional() });
type Input = z.infer<typeof input>;

export function createListdirTool(sandbox: Sandbox): Tool<Input> {
  return {
    name: 'listdir',
    description: 'List a folder.',
    input,
    shortForm: (words: string): Input => ({ path: unquoted(words) || undefined }),

    async run({ path = '.', depth = 1 }: Input): Promise<ToolResult> {
      const unopened = UNOPENED.flatMap((name, index) => [...(index > 0 ? ['-o'] : []), '-name', name]);
      const { exitCode, stdout, output } = await sandbox.run({
        argv: [
          ...['find', `${sandboxPath(path)}/`, '-mindepth', '1', '-maxdepth', String(depth)],
          ...['(', '-type', 'd', '-printf', '%P/\\n', '-o', '-printf', '%P\\n', ')'],
          ...['(', ...unopened, ')', '-prune'],
        ],
        timeoutMs: 30_000,
      });
      if (exitCode !== 0 && stdout === '') return { failed: true, output };
      const entries = stdout.split('\n').filter(Boolean).sort();
      const rest = entries.length > MOST_ENTRIES ? [`… and ${entries.length - MOST_ENTRIES} more`] : [];
      return { output: [`${displayPath(path)}/`, ...entries.slice(0, MOST_ENTRIES), ...rest].join('\n') };
    },
  };
}
