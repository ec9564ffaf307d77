import type { SgNode } from '@ast-grep/napi';
import { parseWith } from '../syntax/parse.ts';
import { kindOf } from '../syntax/source.ts';

export interface ShellCommand {
  /** As written, with its redirections, from `start` in the script. */
  text: string;
  start: number;
  /** On one line, without leading variables, `sudo` and the like, or the program's folder if that is absolute. */
  bare: string;
  /** The program and its arguments as in `bare`, unquoted and without redirections. Nothing is expanded. */
  words: string[];
}

export interface ShellStatement {
  /** A command or a whole pipeline, as written. */
  text: string;
  commands: ShellCommand[];
}

const SIMPLE = /^(command|declaration_command|unset_command|test_command|variable_assignments?)$/;
/** A workflow's expressions are not the shell's, and are filled in before it sees them. */
const EXPRESSION = /\$\{\{.*?\}\}/gs;
const ASSIGNMENT = /^\w+=/;
/** Programs that run the rest of their line, each with its options that take a value. */
const WRAPPERS: Record<string, RegExp> = {
  sudo: /^-[ug]$/,
  env: /^-[uC]$/,
  time: /^-[fo]$/,
  exec: /^-a$/,
  nohup: /^$/,
  retry: /^$/,
  'xvfb-run': /^-[sne]$/,
  timeout: /^-[sk]$/,
};

function textOf(script: string, node: SgNode): string {
  const { start, end } = node.range();
  return script.slice(start.index, end.index);
}

function unquote(word: string): string {
  return word.replace(/'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs, (_, single, double, escaped) => {
    return single ?? escaped ?? double.replace(/\\(["\\$`])/g, '$1');
  });
}

/** How many of the first words only say how the real program is to be run. */
function wrapperLength(words: readonly string[]): number {
  let at = 0;
  for (let word = words[at]; word !== undefined; word = words[at]) {
    const takesValue = Object.hasOwn(WRAPPERS, word) ? WRAPPERS[word] : undefined;
    if (!takesValue && !ASSIGNMENT.test(word)) break;
    at++;
    while (takesValue && words[at]?.startsWith('-')) at += takesValue.test(words[at] ?? '') ? 2 : 1;
    if (word === 'timeout') at++;
  }
  return at;
}

function commandAt(script: string, node: SgNode, end: number): ShellCommand {
  const start = node.range().start.index;
  const parts = kindOf(node) === 'variable_assignment' ? [node] : node.children();
  const written = parts.filter((part) => !kindOf(part).endsWith('redirect'));
  const own = written.slice(wrapperLength(written.map((part) => textOf(script, part))));
  const inFolder = /^\/\S*\/bin\//;
  const bare = script.slice(own[0]?.range().start.index ?? end, end).replace(/(?:\\\n|\s)+/g, ' ');
  return {
    text: script.slice(start, end),
    start,
    bare: bare.replace(inFolder, ''),
    words: own.map((part, index) => unquote(textOf(script, part)).replace(index === 0 ? inFolder : '', '')),
  };
}

/** The grammar gives `a && b >file` to the redirection whole, so `end` passes down to the last command within. */
function statementsIn(script: string, node: SgNode, end = node.range().end.index): ShellStatement[] {
  const kind = kindOf(node);
  const text = script.slice(node.range().start.index, end);
  if (SIMPLE.test(kind)) return [{ text, commands: [commandAt(script, node, end)] }];
  if (/substitution$|^(string|heredoc_body)$/.test(kind)) return [];
  const children = node.namedChildren();
  const body = kind === 'redirected_statement' ? node.field('body') : null;
  if (body) {
    const after = children.slice(1).flatMap((redirect) => statementsIn(script, redirect));
    return [...statementsIn(script, body, end), ...after];
  }
  const passesOn = /^(list|pipeline|negated_command)$/.test(kind);
  const inner = children.flatMap((child, index) =>
    statementsIn(script, child, passesOn && index === children.length - 1 ? end : undefined),
  );
  return kind === 'pipeline' ? [{ text, commands: inner.flatMap(({ commands }) => commands) }] : inner;
}

/** A script's commands and pipelines in order, from within conditions, loops and functions too, but not `$(…)`. */
export function splitStatements(script: string): ShellStatement[] {
  // Positions stay as they are, whether they count bytes or characters.
  const plain = script
    .replace(EXPRESSION, (found) => '_'.repeat(found.length))
    .replace(/[^\p{ASCII}]/gu, (found) => '_'.repeat(found.length));
  return statementsIn(script, parseWith('bash', plain));
}

export function splitCommands(script: string): ShellCommand[] {
  return splitStatements(script).flatMap(({ commands }) => commands);
}

/** The repository's script that a command runs, if it names one. */
export function scriptOf({ bare }: ShellCommand): string | undefined {
  return /^(?:(?:bash|sh|source|\.) (?:-\w+ )*)?((?:[\w.-]+\/)+[\w.-]+|[\w.-]+\.(?:ba)?sh)(?: |$)/.exec(bare)?.[1];
}
