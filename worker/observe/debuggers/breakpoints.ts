import { diffArrays } from 'diff';
import { z } from 'zod';
import type { Sandbox } from '../../../sandbox/sandbox.ts';
import type { Breakpoint } from '../../languages/parts/debugger.ts';
import { absolute } from '../../languages/parts/source-paths.ts';

const DIFF_TIMEOUT_MS = 2000;

const stateSchema = z.object({
  version: z.literal(1),
  breakpoints: z.array(z.object({ path: z.string(), line: z.int().positive(), condition: z.string().optional() })),
});

/** Where a line is after an edit. A rewritten line keeps its place in the rewritten block; a deleted one gives null. */
export function followLine(before: readonly string[], after: readonly string[], line: number): number | null {
  const trimmed = (lines: readonly string[]): string[] => lines.map((text) => text.trim());
  const changes = diffArrays(trimmed(before), trimmed(after), { timeout: DIFF_TIMEOUT_MS }) ?? [];
  let [oldLine, newLine] = [1, 1];
  for (const [index, { added, removed, count }] of changes.entries()) {
    if (!added && line < oldLine + count) {
      if (!removed) return newLine + line - oldLine;
      const replacement = changes[index + 1];
      if (!replacement?.added) return null;
      return (
        newLine + closest(before[line - 1] ?? '', replacement.value, Math.min(line - oldLine, replacement.count - 1))
      );
    }
    if (!added) oldLine += count;
    if (!removed) newLine += count;
  }
  return null;
}

/** The index of the line that shares the most words with `text`, or `fallback` where none is ahead of it. */
function closest(text: string, lines: readonly string[], fallback: number): number {
  const words = new Set(text.match(/\w+/g));
  const scores = lines.map((line) => [...new Set(line.match(/\w+/g))].filter((word) => words.has(word)).length);
  return scores.reduce((best, score, index) => (score > (scores[best] ?? 0) ? index : best), fallback);
}

export function describeBreakpoint({ path, line, condition }: Breakpoint): string {
  return `${path}:${line}${condition ? ` if ${condition}` : ''}`;
}

/** Breakpoints that outlive the program and stay with their lines, whoever edits the files. */
export class BreakpointTable {
  readonly #sandbox: Sandbox;
  /** Each file as it was when its breakpoints were last placed. */
  readonly #lines = new Map<string, string[]>();
  #all: Breakpoint[] = [];
  #notices: string[] = [];

  constructor(sandbox: Sandbox) {
    this.#sandbox = sandbox;
  }

  get all(): readonly Breakpoint[] {
    return this.#all;
  }

  /** Replaces any breakpoint on the same line. Rejects when there is no such line. */
  async add(breakpoint: Breakpoint): Promise<void> {
    const { path, line } = breakpoint;
    const lines = await this.#read(path);
    if (!lines) throw new Error(`There is no file ${path}.`);
    if (line < 1 || line > lines.length) throw new Error(`There is no line ${line}: ${path} has ${lines.length}.`);
    if (/^\s*($|#\s|\/\/)/.test(lines[line - 1] ?? '')) throw new Error(`${path}:${line} has no code.`);
    this.remove(path, line);
    this.#lines.set(path, lines);
    this.#all = [...this.#all, breakpoint];
  }

  /** Removes those of one line, one file or all files, and says whether there were any. */
  remove(path?: string, line?: number): boolean {
    const count = this.#all.length;
    this.#all = this.#all.filter((each) => each.path !== (path ?? each.path) || each.line !== (line ?? each.line));
    return this.#all.length < count;
  }

  /** Catches up with edits. It reads only files that have breakpoints. */
  async follow(): Promise<void> {
    for (const path of new Set(this.#all.map((breakpoint) => breakpoint.path))) {
      const after = (await this.#read(path)) ?? [];
      const before = this.#lines.get(path) ?? after;
      this.#lines.set(path, after);
      this.#all = this.#all.flatMap((breakpoint) => {
        const line = breakpoint.path === path ? followLine(before, after, breakpoint.line) : breakpoint.line;
        if (line !== null) return [{ ...breakpoint, line }];
        this.#notices.push(`The breakpoint at ${describeBreakpoint(breakpoint)} went with its line.`);
        return [];
      });
    }
  }

  takeNotices(): string[] {
    return this.#notices.splice(0);
  }

  save(): z.infer<typeof stateSchema> {
    return { version: 1, breakpoints: this.#all };
  }

  restore(state: unknown): void {
    this.#all = stateSchema.safeParse(state).data?.breakpoints ?? [];
    this.#lines.clear();
  }

  async #read(path: string): Promise<string[] | undefined> {
    const bytes = await this.#sandbox.readFile(absolute(path)).catch(() => null);
    return bytes?.toString().replace(/\n$/, '').split('\n');
  }
}
