import { z } from 'zod';
import type { Sandbox } from '../../../sandbox/sandbox.ts';
import { wideningScopes } from '../research/focus.ts';
import { displayPath } from './paths.ts';
import type { Tool, ToolResult } from './tool.ts';

const MOST_LINES = 120;
const LONGEST_LINE = 240;
const NO_MATCH = 1;
/** `--no-index` still honours .gitignore, and works whatever the agent has done to .git. */
const GREP = ['git', '-c', 'core.quotePath=off', 'grep', '--no-index', '--exclude-standard', '--heading', '-nIP'];

const input = z.object({
  pattern: z.string(),
  path: z.string().optional().describe('folder, file or glob'),
  context: z.int().nonnegative().optional().describe('lines around each match'),
});
type Input = z.infer<typeof input>;

async function hasFiles(sandbox: Sandbox, pathspec: string): Promise<boolean> {
  const argv = [...GREP, '-q', '-e', '.', '--', pathspec, ':!*node_modules/*'];
  return (await sandbox.run({ argv, timeoutMs: 30_000 })).exitCode !== NO_MATCH;
}

/** Matches in `focus` come first, then those in the same folders, then the rest. */
export function createGrepTool(sandbox: Sandbox, focus: () => string[]): Tool<Input> {
  return {
    name: 'grep',
    description: "Search the project's files for a Perl-style regular expression.",
    input,
    shortForm: (words: string): Input => ({ pattern: words }),

    async run({ pattern, path = '.', context = 0 }: Input): Promise<ToolResult> {
      const given = displayPath(path);
      const scopes = given === '.' ? wideningScopes(focus()).map((scope) => scope.pathspecs) : [[given]];
      let lines: string[] = [];
      let note = '';
      for (const pathspecs of scopes) {
        const argv = [...GREP, `-C${context}`, '-e', pattern, '--', ...pathspecs, ':!*node_modules/*'];
        const { exitCode, stdout, output, killedBy } = await sandbox.run({ argv, timeoutMs: 30_000 });
        if (exitCode > NO_MATCH && killedBy === null) return { failed: true, output };
        lines = lines.concat(stdout.split('\n').filter(Boolean));
        if (lines.length > MOST_LINES) note = '… and more. Narrow the pattern or the path.';
        if (killedBy !== null) note = 'Time ran out. Narrow the path.';
        if (note) break;
      }
      if (lines.length === 0 && !note && !(await hasFiles(sandbox, given))) {
        return {
          failed: true,
          output: `${given} holds no text that is searched, and ignored files are not. Give one folder, file or glob, with no braces.`,
        };
      }
      const shown = lines.slice(0, MOST_LINES).map((line) => line.slice(0, LONGEST_LINE));
      return { output: [...shown, note].join('\n').trim() || 'No match.' };
    },
  };
}
