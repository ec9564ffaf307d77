import { splitCommands } from '../../code/shell/commands.ts';

export interface Writes {
  /** What the script writes whenever it runs. */
  certain: Record<string, string>;
  /** Names whose values only running it can tell. */
  uncertain: string[];
}

/** Reads from a script what it appends to `GITHUB_ENV` or `GITHUB_OUTPUT`. */
export function writesTo(file: 'GITHUB_ENV' | 'GITHUB_OUTPUT', script: string, env: Record<string, string>): Writes {
  if (!script.includes(file)) return { certain: {}, uncertain: [] };
  const echo = new RegExp(`^echo +(?:"([^"\`\\\\]*)"|'([^']*)'|([^"'\`]*?)) *>> *"?\\$\\{?${file}\\}?"?$`);
  const straight = !/^\s*(?:if|case|for|while|exit)\b|&&|\|\|/m.test(script);
  const writes: Writes = { certain: {}, uncertain: [] };
  const commands = splitCommands(script);
  const assigned = commands.flatMap(({ text }) => /^(?:export )?(\w+)=/.exec(text)?.[1] ?? []);
  const known = new Map(Object.entries(env).filter(([name]) => !assigned.includes(name)));
  for (const { text } of commands) {
    const [, doubleQuoted, singleQuoted, plain] = echo.exec(text) ?? [];
    const line = singleQuoted ?? substitute(doubleQuoted ?? plain?.replace(/\\(?=\$)/g, '\0'), known);
    const [, name, value = ''] = /^([\w-]+)=(.*)$/.exec(line ?? '') ?? [];
    if (straight && name && !value.includes('${{')) writes.certain[name] = value;
    else writes.uncertain.push(...[...text.matchAll(/(?:^|[\s"'])([\w-]+)(?:=|<<)/g)].map((match) => match[1] ?? ''));
  }
  for (const name of writes.uncertain) delete writes.certain[name];
  return writes;
}

function substitute(text: string | undefined, known: Map<string, string>): string | undefined {
  const result = text?.replace(/\$(?:\{(\w+)\}|(\w+))/g, (whole, braced, plain) => known.get(braced ?? plain) ?? whole);
  return result === undefined || /[$\\\0]/.test(result) ? undefined : result;
}
