import { z } from 'zod';

export const commandNameSchema = z.enum([
  'start',
  'rerun',
  'verify',
  'apply',
  'update',
  'ci',
  'stop',
  'status',
  'help',
]);
export type CommandName = z.infer<typeof commandNameSchema>;

export interface Command {
  name: CommandName;
  guidance: string;
}

const COMMAND_LINE = /^ {0,3}\/agent-fix(?:[ \t]+(.*))?$/i;
/** These also begin sentences, as in "update the docs too", and then are part of the request. */
const ONLY_ALONE: readonly CommandName[] = ['apply', 'update', 'ci'];
const FENCE = /^ {0,3}(```|~~~)/;

function readWords(line: string, following: string[]): Command {
  const [first = '', ...rest] = line.trim().split(/\s+/);
  const named = commandNameSchema.safeParse(first.toLowerCase().replace(/[.,:!]$/, ''));
  const inSentence = named.success && ONLY_ALONE.includes(named.data) && !/^(please\W?)?$/i.test(rest.join(' '));
  if (named.success && !inSentence)
    return { name: named.data, guidance: [rest.join(' '), ...following].join('\n').trim() };
  // One unknown word is more likely a mistyped `stop` than guidance, and must not start a paid run.
  if (first !== '' && rest.length === 0) return { name: 'help', guidance: '' };
  return { name: 'start', guidance: [line, ...following].join('\n').trim() };
}

/** Finds the first command that starts a line. One in a quotation, in code or in an HTML comment is only talk. */
export function parseCommand(body: string): Command | null {
  const lines = body.replace(/<!--[\s\S]*?(-->|$)/g, '').split(/\r?\n/);
  let fence: string | undefined;
  for (const [index, line] of lines.entries()) {
    const mark = FENCE.exec(line)?.[1];
    if (mark && (fence === undefined || fence === mark)) fence = fence ? undefined : mark;
    const match = fence ? null : COMMAND_LINE.exec(line);
    if (match) return readWords(match[1] ?? '', lines.slice(index + 1));
  }
  return null;
}
