import { z } from 'zod';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { displayPath } from './paths.ts';
import type { Tool, ToolResult } from './tool.ts';

const MOST_LINES = 120;
const LONGEST_LINE = 240;
const NO_MATCH = 1;

const input = z.object({
  pattern: z.string(),
  path: z.string().optional().describe('folder, file or glob'),
  context: z.int().nonnegative().optional().describe('lines around each match'),
});
type Input = z.infer<typeof input>;

export function createGrepTool(sandbox: Sandbox): Tool<Input> {
  return {
    name: 'grep',
    description: "Search the project's files for a Perl-style regular expression.",
    input,
    shortForm: (words: string): Input => ({ pattern: words }),

    async run({ pattern, path = '.', context = 0 }: Input): Promise<ToolResult> {
      // `--no-index` still honours .gitignore, and works whatever the agent has done to .git.
      const flags = ['--no-index', '--exclude-standard', '--heading', '-nIP', `-C${context}`];
      const { exitCode, stdout, output, killedBy } = await sandbox.run({
        argv: [
          'git',
          '-c',
          'core.quotePath=off',
          'grep',
          ...flags,
          '-e',
          pattern,
          '--',
          displayPath(path),
          ':!*node_modules/*',
        ],
        timeoutMs: 30_000,
      });
      if (exitCode === NO_MATCH) return { output: 'No match.' };
      if (exitCode !== 0 && killedBy === null) return { failed: true, output };
      const lines = stdout.trimEnd().split('\n');
      const shown = lines.slice(0, MOST_LINES).map((line) => line.slice(0, LONGEST_LINE));
      if (lines.length > MOST_LINES)
        shown.push(`… and ${lines.length - MOST_LINES} more lines. Narrow the pattern or the path.`);
      if (killedBy !== null) shown.push('The search was stopped early. Narrow the path.');
      return { output: shown.join('\n') };
    },
  };
}
