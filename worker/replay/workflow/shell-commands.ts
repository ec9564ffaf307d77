export interface ShellCommand {
  /** As written, from `start` in the script. */
  text: string;
  start: number;
  /** On one line, without leading variables, `sudo` and the like, or the program's folder if that is absolute. */
  bare: string;
}

const TOKEN =
  /\$\{\{.*?\}\}|'[^']*'|"(?:\\.|[^"\\])*"|`[^`]*`|\\.|<<-?\s*['"]?(\w+)['"]?[^\n]*\n(?:.*?\n)??\s*\1(?=\n|$)|(?<=^|\s)#[^\n]*|[$<>]?\(|[<>]&|&>|&&|\|\||[\n;|&)]/gs;
const KEYWORDS = /^(?:\s|\\\n|(?:if|then|elif|else|while|until|do|!|\{)(?=\s|$))*/;
const WRAPPERS =
  /^(?:(?:\w+=(?:"[^"]*"|'[^']*'|\$\([^)]*\)|\$(?!\()|[^\s"'$])*|(?:sudo|env|time|exec|nohup|retry|xvfb-run)(?: -\S+)*|timeout \S+)(?: |$))*/;

/** Splits a script into its simple commands. It knows quoting, substitutions and here-documents, but no grammar. */
export function splitCommands(script: string): ShellCommand[] {
  const commands: ShellCommand[] = [];
  let start = 0;
  let depth = 0;
  function end(at: number, next: number): void {
    const whole = script.slice(start, at);
    const lead = KEYWORDS.exec(whole)?.[0].length ?? 0;
    const text = whole.slice(lead).trimEnd();
    const bare = text
      .replace(/(?:\\\n|\s)+/g, ' ')
      .replace(WRAPPERS, '')
      .replace(/^\/\S*\/bin\//, '');
    if (text) commands.push({ text, start: start + lead, bare });
    start = next;
  }
  for (const { 0: token, index } of script.matchAll(TOKEN)) {
    if (/^[$<>]\($/.test(token) || (token === '(' && depth > 0)) depth++;
    else if (depth > 0) depth -= token === ')' ? 1 : 0;
    else if (/^(?:#|&&$|\|\|$|[\n;|&()]$)/.test(token)) end(index, index + token.length);
  }
  end(script.length, script.length);
  return commands;
}

/** The repository's script that a command runs, if it names one. */
export function scriptOf({ bare }: ShellCommand): string | undefined {
  return /^(?:(?:bash|sh|source|\.) (?:-\w+ )*)?((?:[\w.-]+\/)+[\w.-]+|[\w.-]+\.(?:ba)?sh)(?: |$)/.exec(bare)?.[1];
}
