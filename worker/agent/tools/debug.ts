import { z } from 'zod';
import { messageOf } from '../../../src/domain/errors.ts';
import type { Step } from '../../../src/domain/plan.ts';
import type { Breakpoint, ExceptionStops } from '../../languages/parts/debugger.ts';
import { BreakpointTable, describeBreakpoint } from '../../observe/debuggers/breakpoints.ts';
import { debuggerForFile } from '../../observe/debuggers/registry.ts';
import type { Workspace } from '../../replay/environment/workspace.ts';
import { DebugConsole } from './debug-console.ts';
import { displayPath } from './paths.ts';
import type { Tool, ToolResult } from './tool.ts';

const ACTIONS = ['run', 'continue', 'next', 'step', 'out', 'up', 'down', 'where', 'locals', 'threads', 'stop'] as const;
const ALIASES: Record<string, string> = {
  b: 'break',
  r: 'run',
  c: 'continue',
  n: 'next',
  s: 'step',
  p: 'print',
  bt: 'where',
};
const USAGE = `Use: debug break FILE:LINE [if CONDITION] | clear [FILE[:LINE]] | run [COMMAND] | print EXPR | thread NUMBER | exceptions failing|all|none | ${ACTIONS.slice(1).join(' | ')}`;

const input = z.object({
  break: z.array(z.string()).optional().describe('FILE:LINE [if CONDITION]'),
  clear: z.string().optional().describe('FILE[:LINE] or all'),
  action: z.enum(ACTIONS).optional(),
  command: z.string().optional().describe('to run instead'),
  exceptions: z.enum(['failing', 'all', 'none']).optional(),
  thread: z.number().optional(),
  print: z.array(z.string()).optional(),
});
type Input = z.infer<typeof input>;
type Action = (typeof ACTIONS)[number];

export interface DebugToolParts {
  workspace: Workspace;
  /** The failing test's command. */
  defaultStep(): Promise<Step>;
  /** Makes another command run as the check's tests did. */
  likeCheck?(step: Step): Promise<Step>;
  timeoutMs: number;
}

export type DebugTool = Tool<Input> & { breakpointLines(path: string): Promise<number[]> };

function shortForm(words: string): Input {
  const [, first = '', rest = ''] = /^\s*(\S*)\s*(.*?)\s*$/s.exec(words) ?? [];
  const verb = ALIASES[first] ?? first;
  if (verb === 'break') return { break: rest ? [rest] : [] };
  if (verb === 'clear') return { clear: rest || 'all' };
  if (verb === 'print' && rest) return { print: [rest] };
  if (verb === 'run' && rest) return { action: 'run', command: rest };
  if (/^threads?$/.test(verb) && /^\d+$/.test(rest)) return { thread: Number(rest) };
  const parsed = input.safeParse(verb === 'exceptions' ? { exceptions: rest } : { action: rest ? words : verb });
  if (!parsed.success) throw new Error(USAGE);
  return parsed.data;
}

export function parseBreakpoint(text: string): Breakpoint {
  const [, file, line, condition] = /^\s*(.+?):(\d+)(?:,?\s+if\s+(.+?))?\s*$/s.exec(text) ?? [];
  if (!file) throw new Error(`A breakpoint is FILE:LINE or FILE:LINE if CONDITION, not "${text}".`);
  if (!debuggerForFile(file)) throw new Error(`No debugger fits ${file}.`);
  return { path: displayPath(file), line: Number(line), condition };
}

/** The given command, or else the failing test's. */
export async function stepToDebug(
  { workspace, defaultStep, likeCheck }: DebugToolParts,
  command?: string,
): Promise<Step> {
  if (!command) return defaultStep();
  const env = workspace.environment.plan.steps.findLast((step) => step.phase === 'check')?.env ?? {};
  const step: Step = { phase: 'check', run: command, cwd: '.', env };
  return likeCheck ? likeCheck(step) : step;
}

export function createDebugTool(parts: DebugToolParts): DebugTool {
  const { workspace, timeoutMs } = parts;
  const breakpoints = new BreakpointTable(workspace.sandbox);
  const program = new DebugConsole(workspace, breakpoints, timeoutMs);
  let command: string | undefined;
  let exceptions: ExceptionStops = 'failing';

  async function start(): Promise<string> {
    return program.run({ step: await stepToDebug(parts, command), exceptions });
  }

  async function changeBreakpoints({ break: added = [], clear }: Input): Promise<string> {
    const [, file = '', line] = /^(.*?)(?::(\d+))?$/s.exec(clear ?? '') ?? [];
    if (clear === 'all') breakpoints.remove();
    else if (clear && !breakpoints.remove(displayPath(file), line ? Number(line) : undefined)) {
      throw new Error(`There is no breakpoint at ${clear}.`);
    }
    try {
      for (const text of added) await breakpoints.add(parseBreakpoint(text));
    } finally {
      await program.sendBreakpoints();
    }
    return `Breakpoints: ${breakpoints.all.map(describeBreakpoint).join(', ') || 'none'}`;
  }

  async function act(action: Action): Promise<string> {
    switch (action) {
      case 'run':
        return start();
      case 'up':
      case 'down':
        return program.moveFrame(action === 'up' ? 1 : -1);
      case 'where':
      case 'locals':
      case 'threads':
        return program[action]();
      case 'stop':
        return program.stop().then(() => 'The program was stopped.');
      default:
        return program.move(action);
    }
  }

  async function* perform(call: Input): AsyncGenerator<string> {
    const action = call.action ?? (call.command ? 'run' : undefined);
    const expressions = call.print ?? [];
    await breakpoints.follow();
    yield* breakpoints.takeNotices();
    if (call.break || call.clear) yield await changeBreakpoints(call);
    if (action === 'run') command = call.command;
    exceptions = call.exceptions ?? exceptions;
    if (call.exceptions && action !== 'run') yield `From the next run, exceptions that stop: ${exceptions}.`;

    const usesProgram = action ? action !== 'run' && action !== 'stop' : expressions.length > 0;
    if (usesProgram && (await program.isStale())) {
      yield 'Files have changed, so the program was restarted.';
      yield await start();
    } else {
      if (call.thread && action !== 'run') yield await program.threads(call.thread);
      if (action) yield await act(action);
    }
    if (program.isRunning || !action) {
      for (const expression of expressions) yield await program.print(expression);
    }
    yield* program.takeNotices();
  }

  return {
    name: 'debug',
    description:
      'Debug the failing test. One call can set breakpoints, act, then print expressions. `run` (re)starts it and stops at a breakpoint or the failure, showing source and locals.',
    input,
    shortForm,
    saveState: () => breakpoints.save(),
    restoreState: (state) => breakpoints.restore(state),
    close: () => program.stop(),

    async breakpointLines(path: string): Promise<number[]> {
      if (breakpoints.all.some((breakpoint) => breakpoint.path === path)) await breakpoints.follow();
      return breakpoints.all.filter((breakpoint) => breakpoint.path === path).map(({ line }) => line);
    },

    async run(call: Input): Promise<ToolResult> {
      const texts: string[] = [];
      try {
        for await (const part of perform(call)) texts.push(part);
      } catch (error) {
        return { failed: true, output: [...texts, messageOf(error)].join('\n') };
      }
      return texts.length > 0 ? { output: texts.join('\n') } : { failed: true, output: 'Give break, action or print.' };
    },
  };
}
