import { z } from 'zod';
import type { Sandbox } from '../../../sandbox/sandbox.ts';
import { plural } from '../../../src/domain/text.ts';
import { linesOf, numberLines } from '../../code/lines.ts';
import { displayPath, sandboxPath } from './paths.ts';
import { replaceText } from './replace-text.ts';
import { encodeLike, readTextFile, unwritablePart } from './text-file.ts';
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
    const file = await readTextFile(sandbox, path);
    const unwritable = unwritablePart(file, replacement, old);
    if (unwritable) {
      const cause = file.encoding
        ? `is in ${file.encoding}, which cannot hold "${unwritable}"`
        : `is not UTF-8 and declares no encoding, so the bytes for "${unwritable}" are not known`;
      return { failed: true, output: `${path} ${cause}. Use an escape sequence, or write the bytes with the shell.` };
    }
    const result = replaceText(file.text, old, replacement);
    if ('error' in result) return { failed: true, output: `${path}: ${result.error}` };
    await sandbox.writeFile(sandboxPath(path), encodeLike(file, result.text));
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
