import { z } from 'zod';
import { listSome } from '../../../src/domain/text.ts';
import { linesOf, numberLines } from '../../code/lines.ts';
import type { Frame } from '../../languages/stack-frames.ts';
import { distanceFromFocus } from '../research/focus.ts';
import type { History } from '../research/history.ts';
import type { Definition, SymbolIndex } from '../research/symbol-index.ts';
import { displayPath } from './paths.ts';
import type { Tool, ToolResult } from './tool.ts';

const SHOWN_DEFINITIONS = 2;
const MOST_LINES = 120;
const LINES_WITHOUT_END = 40;
const MINOR_KINDS = new Set(['variable', 'member', 'field', 'property', 'constant', 'unknown', 'namespace']);

const input = z.object({ symbol: z.string(), path: z.string().optional() });
type Input = z.infer<typeof input>;

export interface DefinitionSources {
  history: History;
  /** Called at the first search, so that a run which makes none builds no index. */
  openIndex(): Promise<SymbolIndex>;
  focus(): string[];
  frames: readonly Frame[];
}

export function createSearchDefinitionTool({ history, openIndex, focus, frames }: DefinitionSources): Tool<Input> {
  let index: SymbolIndex | undefined;

  async function show({ path, line, end, kind, name }: Definition): Promise<string> {
    const lines = linesOf((await history.repository.readFile(history.commit, path)) ?? '');
    const last = Math.min(end ?? line + LINES_WITHOUT_END, line + MOST_LINES);
    for (const frame of frames) {
      if (frame.path === path && frame.line) lines[frame.line - 1] += '    <- in the crash report';
    }
    const rest = end && end > last ? `\n… it goes on to line ${end}` : '';
    return `${path}:${line} ${kind} ${name}\n${numberLines(lines, line, last)}${rest}`;
  }

  return {
    name: 'search_definition',
    description: 'Show the definition of a function, class, type or macro.',
    input,
    shortForm: (words: string): Input => ({ symbol: words }),

    async run({ symbol, path = '.' }: Input): Promise<ToolResult> {
      index ??= await openIndex();
      const [name = '', owner] = symbol
        .trim()
        .replace(/^\w+ |\(.*/g, '')
        .split(/\.|::|#/)
        .reverse();
      const folder = displayPath(path);
      const near = focus();
      const rank = (each: Definition): number =>
        (owner && !each.scope?.endsWith(owner) ? 8 : 0) +
        (MINOR_KINDS.has(each.kind) ? 4 : 0) +
        distanceFromFocus(each.path, near);
      const found = index.find(name).filter((each) => folder === '.' || `${each.path}/`.startsWith(`${folder}/`));
      const ranked = found.sort((a, b) => rank(a) - rank(b));
      if (ranked.length === 0) return { output: `The index has no definition of ${symbol}. Try grep.` };
      const others = ranked.slice(SHOWN_DEFINITIONS).map((each) => `${each.path}:${each.line}`);
      const shown = await Promise.all(ranked.slice(0, SHOWN_DEFINITIONS).map(show));
      const more = others.length > 0 ? [`Also at ${listSome(others, 10)}. Give a path to choose.`] : [];
      return { output: [...shown, ...more].join('\n\n'), details: { path: ranked[0]?.path } };
    },
  };
}
