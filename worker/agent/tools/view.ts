import { z } from 'zod';
import type { Sandbox } from '../../../sandbox/sandbox.ts';
import { linesOf, numberLines } from '../../code/lines.ts';
import { displayPath, unquoted } from './paths.ts';
import { readTextFile } from './text-file.ts';
import type { Tool, ToolResult } from './tool.ts';

const DEFAULT_LINES = 200;
const MOST_CHARACTERS = 14_000;

const input = z.object({ path: z.string(), start: z.int().optional(), end: z.int().optional() });
type Input = z.infer<typeof input>;

export function createViewTool(sandbox: Sandbox, breakpointLines: (path: string) => Promise<number[]>): Tool<Input> {
  return {
    name: 'view',
    description: `Show a file's numbered lines, ${DEFAULT_LINES} by default, up to ${MOST_CHARACTERS} characters.`,
    input,

    shortForm(words: string): Input {
      const [, path = '', start, end] = /^(.*?)(?:\s+(\d+))?(?:\s+(\d+))?$/.exec(words) ?? [];
      return { path: unquoted(path), start: start ? Number(start) : undefined, end: end ? Number(end) : undefined };
    },

    async run({ path, start = 1, end }: Input): Promise<ToolResult> {
      const lines = linesOf((await readTextFile(sandbox, path)).text);
      const first = Math.max(start, 1);
      const last = end ?? first + DEFAULT_LINES - 1;
      if (first > Math.min(last, lines.length)) {
        return { failed: true, output: `There are no lines ${first}-${last}: ${path} has ${lines.length}.` };
      }
      const name = displayPath(path);
      const wanted = numberLines(lines, first, last, await breakpointLines(name));
      const shown =
        wanted.length > MOST_CHARACTERS ? wanted.slice(0, wanted.lastIndexOf('\n', MOST_CHARACTERS)) : wanted;
      const lastShown = first + shown.split('\n').length - 1;
      const cut = shown === wanted ? '' : `\n[Cut at ${MOST_CHARACTERS} characters. Go on from line ${lastShown + 1}.]`;
      return {
        output: `${name}, lines ${first}-${lastShown} of ${lines.length}\n${shown}${cut}`,
        details: { path: name },
      };
    },
  };
}
