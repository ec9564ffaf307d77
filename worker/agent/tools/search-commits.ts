import { z } from 'zod';
import { wideningScopes } from '../research/focus.ts';
import { type History, searchCommits } from '../research/history.ts';
import { displayPath } from './paths.ts';
import type { Tool, ToolResult } from './tool.ts';

const PAGE = 6;
const TIMEOUT_MS = 45_000;

const input = z.object({ pattern: z.string(), path: z.string().optional(), skip: z.int().nonnegative().optional() });
type Input = z.infer<typeof input>;

export function createSearchCommitsTool(history: History, focus: () => string[], timeoutMs = TIMEOUT_MS): Tool<Input> {
  return {
    name: 'search_commits',
    description:
      'Find commits whose message or changed lines match a regular expression, starting from the files you have seen.',
    input,
    shortForm: (words: string): Input => ({ pattern: words }),

    async run({ pattern, path, skip = 0 }: Input): Promise<ToolResult> {
      const scopes = path === undefined ? wideningScopes(focus()) : [{ name: path, pathspecs: [displayPath(path)] }];
      const { hits, reached, timedOut } = await searchCommits(history, {
        pattern,
        scopes,
        most: skip + PAGE,
        timeoutMs,
      });
      const shown = hits
        .slice(skip)
        .map(({ heading, lines }) => [heading, ...lines.map((line) => `    ${line}`)].join('\n'));
      const notes = [
        timedOut ? `Time ran out while searching ${reached}; give a narrower path.` : `Searched as far as ${reached}.`,
        shown.length === PAGE && `For more, set skip to ${skip + PAGE}.`,
        !timedOut && reached !== scopes.at(-1)?.name && 'Set path to "." to search everything.',
      ];
      return { output: [shown.join('\n') || 'No commit matches.', notes.filter(Boolean).join(' ')].join('\n') };
    },
  };
}
