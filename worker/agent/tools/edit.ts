import { z } from 'zod';
import type { Sandbox } from '../../../sandbox/sandbox.ts';
import { plural } from '../../../src/domain/text.ts';
import { displayPath, sandboxPath } from './paths.ts';
import { replaceText } from './replace-text.ts';
import { linesOf, numberLines, readTextFile } from './text-file.ts';
import type { Tool, ToolResult } from './tool.ts';

const CONTEXT_LINES = 2;
const MOST_ECHOED_LINES = 12;

const input = z.object({ path: z.string(), old: z.string().optional(), new: z.string() });
type Input = z.infer<typeof input>;

export function createEditTool(sandbox: Sandbox): Tool<Input> {
  async function create(path: string, content: string): Promise<ToolResult> {
    if ((await sandbox.readFile(sandboxPath(path)))?.length) {
      return { failed: true, output: `${path} exists. Give "old" to change a part of it.` };
    }
    await sandbox.writeFile(sandboxPath(path), content);
    return { output: `Created ${path} with ${plural(linesOf(content).length, 'line')}.`, details: { path } };
  }

  async function replace(path: string, old: string, replacement: string): Promise<ToolResult> {
    const { text, encoding } = await readTextFile(sandbox, path);
    if (encoding === 'latin1' && /[\u0100-\uffff]/.test(replacement)) {
      return { failed: true, output: `${path} is not UTF-8, and cannot hold every character of "new".` };
    }
    const result = replaceText(text, old, replacement);
    if ('error' in result) return { failed: true, output: `${path}: ${result.error}` };
    await sandbox.writeFile(sandboxPath(path), Buffer.from(result.text, encoding));
    const last = result.line + linesOf(replacement).length - 1;
    const short = last - result.line < MOST_ECHOED_LINES;
    const echo = short ? numberLines(linesOf(result.text), result.line - CONTEXT_LINES, last + CONTEXT_LINES) : '';
    return { output: `Edited ${path}, lines ${result.line}-${last}.\n${echo}`.trim(), details: { path } };
  }

  return {
    name: 'edit',
    description: 'Replace the one occurrence of `old` with `new`. Leave `old` out to create a file.',
    input,
    run: ({ path, old, new: text }: Input) =>
      old ? replace(displayPath(path), old, text) : create(displayPath(path), text),
  };
}
