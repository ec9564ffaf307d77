import type { Sandbox } from '../../../sandbox/sandbox.ts';
import { clip, oneLine, plural } from '../../../src/domain/text.ts';
import { linesOf, numberLines } from '../../code/lines.ts';
import type { Breakpoint, Frame, Variable } from '../../languages/parts/debugger.ts';
import type { Stack, Stop } from '../../observe/debuggers/session.ts';
import { readTextFile } from './text-file.ts';

const CONTEXT_LINES = 3;
const MOST_STACKS = 12;
const REASONS = { breakpoint: 'Breakpoint', exception: 'Exception', step: 'Stepped', pause: 'Paused' };

export function describeFrame({ name, path, line }: Frame): string {
  return `${oneLine(name, 80)}${path ? ` at ${path}:${line}` : ''}`;
}

export function describeReason({ reason, description }: Stop): string {
  return description ? `${REASONS[reason]}: ${clip(description, 600)}` : REASONS[reason];
}

/** The project's frames, or all of them where it has none. */
export function ownFrames(frames: readonly Frame[]): Frame[] {
  const own = frames.filter((frame) => frame.inProject);
  return own.length > 0 ? own : [...frames];
}

export function describeStack(frames: readonly Frame[], most: number, current?: Frame): string {
  const shown = ownFrames(frames).slice(0, most);
  const lines = shown.map((frame) => `${frame === current ? '>' : ' '} ${describeFrame(frame)}`);
  const rest = frames.length - shown.length;
  return [...lines, ...(rest > 0 ? [`  (${plural(rest, 'other frame')})`] : [])].join('\n');
}

export function describeThreads(stacks: readonly Stack[]): string {
  const shown = stacks.slice(0, MOST_STACKS).map(({ stop, thread, frames }, index) => {
    const most = frames.some((frame) => frame.inProject) ? 5 : 1;
    return `${index + 1}. ${thread} of ${stop.process}\n${describeStack(frames, most)}`;
  });
  const rest = stacks.length - shown.length;
  return [...shown, ...(rest > 0 ? [`(${plural(rest, 'more thread')})`] : [])].join('\n');
}

/** Each value gets an equal share of `room`, within reason. */
export function describeVariables(variables: readonly Variable[], room: number): string {
  const share = Math.max(80, Math.floor(room / Math.max(variables.length, 4)));
  const lines = variables.map(({ name, value }) => {
    const line = `${name} = ${value.replaceAll('\n', '\\n')}`;
    return line.length > share ? `${line.slice(0, share).toWellFormed()}…` : line;
  });
  return clip(lines.join('\n'), room) || '(no locals)';
}

/** The lines round a frame, with `>` on its own. Empty where the source is not to be had. */
export async function describeSource(
  sandbox: Sandbox,
  frame: Frame,
  breakpoints: readonly Breakpoint[],
): Promise<string> {
  const file = frame.inProject ? await readTextFile(sandbox, frame.path).catch(() => null) : null;
  if (!file) return '';
  const marked = breakpoints.filter(({ path }) => path === frame.path).map(({ line }) => line);
  const listing = numberLines(linesOf(file.text), frame.line - CONTEXT_LINES, frame.line + CONTEXT_LINES, marked);
  return listing.replace(new RegExp(`^(B )?${frame.line}\\|`, 'm'), '> $&');
}
